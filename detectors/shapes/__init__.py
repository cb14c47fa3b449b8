"""One module for each kind of surface. `kinds` lists them."""
