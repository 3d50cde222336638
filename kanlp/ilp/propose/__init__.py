"""Step 1. Propose bodies from the data, with no templates or mode declarations."""
