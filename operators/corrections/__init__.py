"""The operators that correct the chosen primitives of a result."""
