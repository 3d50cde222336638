"""Finding a closed form for a table. `search.find_formulas` is the way in."""
