"""A cross-section, in the coordinates of its plane. Needs numpy only."""

import math
from dataclasses import dataclass

from ....detectors.arrays import Floats
from ..sketches import Arc, Line, Point


@dataclass(frozen=True)
class EllipticArc:
    """Part of an ellipse, or all of it if it ends where it starts."""

    start: Point
    end: Point
    center: Point
    major: Point  # from the centre to a farthest point
    ratio: float  # of the shorter radius to the longer
    anticlockwise: bool

    @property
    def angles(self) -> tuple[float, float]:
        """Between which it runs anticlockwise, on the circle that it is a flattened copy of."""
        if self.start == self.end:
            return 0.0, math.tau
        spokes = [(complex(*point) - complex(*self.center)) / complex(*self.major) for point in (self.start, self.end)]
        first, last = (math.atan2(spoke.imag / self.ratio, spoke.real) % math.tau for spoke in spokes)
        return (first, last) if self.anticlockwise else (last, first)


@dataclass(frozen=True, eq=False)
class Path:
    """A spline through points, or straight lines between them where the face is free-form."""

    through: Floats  # (k, 2)
    smooth: bool

    @property
    def start(self) -> Point:
        return tuple(self.through[0].tolist())

    @property
    def end(self) -> Point:
        return tuple(self.through[-1].tolist())


Piece = Line | Arc | EllipticArc | Path


@dataclass(frozen=True, eq=False)
class Section:
    """Each piece of a loop starts where the one before ends, and has the material to its left.

    The last ends where the first starts, unless the solid is open.
    """

    name: str  # the plane's equation
    origin: Floats
    axes: Floats  # right-handed rows x, y and the normal
    loops: list[list[Piece]]
    bounds: Floats  # the least (x, y) and the greatest
    units: float | None  # metres in one unit
