"""Floor plans as plain geometry, in the level frame, for any format to draw."""
