"""Groups of primitives that make one thing: boxes, capped cylinders, pipe runs, and patterns of repeated parts."""
