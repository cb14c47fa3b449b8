"""How to construct a solid: sketches that are extruded or revolved, and added or cut."""
