"""The merge tree, which gives a detection at any level of detail.

`sampling` keeps what it needs from a detection, `building` makes it on first need, and `levels` cuts it. Only
`building` needs numba.
"""
