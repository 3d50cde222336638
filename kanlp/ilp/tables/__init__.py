"""Ordinary tables: columns as predicates, joins on keys, and classes for new rows. See `docs/tables.md`."""
