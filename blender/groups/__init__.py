"""A result's groups as the parents of its primitives."""
