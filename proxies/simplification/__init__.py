"""Fewer triangles for the same surface, by collapsing edges. No vertex moves.

Quadrics (Garland and Heckbert, 1997) choose the order. The limit on the error is then checked as a true distance.
"""

from .collapses import simplify

__all__ = ["simplify"]
