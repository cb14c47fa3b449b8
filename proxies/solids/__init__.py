"""One trimmed, closed body from loose primitives.

A *skin* is a rough triangle mesh whose triangles name their surfaces. It settles which faces there are and which of
them meet. The exact junctions, edges and polygons of the *solid* then come from the surfaces alone.
"""
