"""The public functions that make something from a capture, one module each."""
