"""A rough mesh that says which surface lies where."""

from dataclasses import dataclass

from ...detectors.arrays import Flags, Floats, Ints
from ...detectors.shapes.surface import Surface

FREE_FORM = -1


@dataclass
class Skin:
    """Triangles share their corners, have no T-junctions, and at most two meet at an edge. It may be open."""

    points: Floats  # (n, 3)
    triangles: Ints  # (m, 3), anticlockwise from outside
    labels: Ints  # (m,): index into `surfaces`, or FREE_FORM
    surfaces: list[Surface]
    inferred: Flags  # (m,): whether the input shows nothing there
    slack: float  # how far its points may be from where their surfaces really meet
