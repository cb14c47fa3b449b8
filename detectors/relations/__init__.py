"""What holds between primitives.

The merge tree: `sampling` keeps what it needs from a detection, `building` makes it on first need, and `levels`
cuts it. Only `building` needs numba.
"""
