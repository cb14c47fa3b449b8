"""Convex shapes that enclose a mesh, and boxes that it encloses.

Planes cut the body into pieces, and each piece gets the smallest shape around it. Samples only propose the cuts: a
piece holds its exact share of the triangles and of the inside, so nothing is left out whatever the search chooses.

All work is done on a soup, three rows for each triangle, in a frame in which the body's diagonal is 1.
"""
