"""A result beside its scan: the heat map, the unexplained points, and the table of dimensions."""
