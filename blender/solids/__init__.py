"""A solid as objects under one root: its mesh, its wireframe, and its history as a stack of Booleans."""
