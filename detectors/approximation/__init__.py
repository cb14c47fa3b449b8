"""Approximating any surface by a few shapes, written once for faces, cells and whole primitives.

`elements` is the weighted graph that stands for all three, and `proxies` measures and fits shapes on it. The methods
`hierarchy` and `lloyd`, the cover of what a detection leaves unassigned, and the merge tree are built on these.
"""
