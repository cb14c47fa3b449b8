"""What holds between primitives."""
