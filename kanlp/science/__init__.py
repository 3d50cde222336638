"""The science plugin: tables, formulas and PDEs. It uses only what any plugin may."""
