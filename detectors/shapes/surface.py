"""A primitive's whole surface, to be asked about arrays of points in the result's own coordinates."""

import math
from dataclasses import dataclass

import numpy as np

from ...options import KINDS
from ..arrays import Floats
from ..compiled import lean_kernel
from ..model import Primitive
from ..vectors import row, set_row
from .kinds import slope
from .shape import CONE, ELLIPSOID, Parameters, Shape


def shape_of(kind: str, parameters: Parameters) -> Shape:
    """The inverse of a kind's `parameters`. A cone's origin is its apex."""
    number = KINDS.index(kind)
    given = {name: np.asarray(value, float).tolist() for name, value in parameters.items()}
    origin = tuple(next(given[name] for name in ("point", "center", "apex") if name in given))
    if number == ELLIPSOID:
        (side, _, axis), (radius, form, depth) = given["axes"], given["radii"]
        return Shape(origin, tuple(axis), radius, form, number, tuple(side), depth)
    axis = tuple(given.get("normal") or given.get("axis") or (0.0, 0.0, 1.0))
    form = math.tan(given["half_angle"]) if number == CONE else given.get("minor_radius", 0.0)
    return Shape(origin, axis, given.get("radius", given.get("major_radius", 0.0)), form, number)


@dataclass(frozen=True, eq=False)
class Surface:
    kind: str
    parameters: Parameters
    shape: Shape
    primitive: int | None  # the id of the primitive that it is the surface of; None if it was inferred
    tolerance: float = 0.0  # how far from it that primitive's points are

    @classmethod
    def of(cls, primitive: Primitive) -> "Surface":
        kind, parameters = primitive.kind, primitive.parameters
        return cls(kind, parameters, shape_of(kind, parameters), primitive.id, primitive.tolerance)

    @classmethod
    def new(cls, kind: str, parameters: Parameters, primitive: int | None = None) -> "Surface":
        return cls(kind, parameters, shape_of(kind, parameters), primitive)

    def slopes(self, points: Floats) -> tuple[Floats, Floats]:
        """The signed distances of (n, 3) points, and the (n, 3) directions in which they grow."""
        return slopes(self.shape, points)

    def has_left(self, points: Floats) -> bool:
        """Whether it was edited so far that its primitive's points no longer lie on it."""
        return bool(len(points) and np.quantile(np.abs(self.slopes(points)[0]), 0.75) > 2 * self.tolerance > 0)

    def projected(self, points: Floats) -> Floats:
        """The nearest points of the surface."""
        for _ in range(4 if self.shape.kind == ELLIPSOID else 1):  # only an ellipsoid's distance is approximate
            distances, normals = self.slopes(points)
            points = points - distances[:, None] * normals / np.square(normals).sum(1, keepdims=True).clip(1e-30)
        return points


def slopes(shape: Shape, points: Floats) -> tuple[Floats, Floats]:
    points = np.require(points, np.float64, ["C", "W"])
    distances, normals = np.empty(len(points)), np.empty(points.shape)
    _slopes(shape, points, distances, normals)
    return distances, normals


@lean_kernel
def _slopes(shape: Shape, points: Floats, distances: Floats, normals: Floats) -> None:
    for i in range(len(points)):
        distances[i], normal, _ = slope(shape, row(points, i))
        set_row(normals, i, normal)
