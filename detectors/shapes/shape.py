"""What all kinds of surface share.

Each is a surface of revolution, so a kind is its profile: a curve in the half-plane of reach (distance from the
axis) and height (along it). A kind's module has:

- `FREE`: which of the seven numbers of a step (see `stepped`) change it;
- `profile`: the signed distance to the curve, positive outside, and its derivatives;
- a way to estimate it from a sample;
- `radii`, `settled`, `coordinates` and `parameters`, which put it in the user's terms.
"""

import math
from typing import NamedTuple

from ..arrays import Floats
from ..compiled import formula, kernel
from ..vectors import TINY, Vector, along, combine, cross, dot, frame_about, minus, row, set_row, unit

PLANE, SPHERE, CYLINDER, CONE, TORUS = range(5)
KIND_COUNT = 5
ROW_WIDTH = 9
STEP_SIZE = 7

Parameters = dict[str, float | Vector]
Profile = tuple[float, float, float, float, float]  # distance; its change with reach, height, radius and form


class Shape(NamedTuple):
    origin: Vector  # on the axis
    axis: Vector
    radius: float  # a cone's at its origin; a torus's major one
    form: float  # a cone's slope; a torus's minor radius
    kind: int


@formula
def make(kind: int, origin: Vector, axis: Vector, radius: float, form: float) -> Shape:
    """For kernels: a constant kind given straight to `Shape` would become part of its type."""
    return Shape(origin, axis, radius, form, kind)


@formula
def load(shapes: Floats, i: int) -> Shape:
    """The shape in a row of an (n, ROW_WIDTH) table."""
    return Shape(row(shapes, i), (shapes[i, 3], shapes[i, 4], shapes[i, 5]), shapes[i, 6], shapes[i, 7], int(shapes[i, 8]))


def as_row(shape: Shape) -> tuple[float, ...]:
    return (*shape.origin, *shape.axis, shape.radius, shape.form, shape.kind)


@formula
def meridian(origin: Vector, axis: Vector, point: Vector) -> tuple[float, float, Vector]:
    """The point's reach, its height, and its offset from the axis."""
    offset = minus(point, origin)
    height = dot(offset, axis)
    radial = along(offset, axis, -height)
    return math.sqrt(dot(radial, radial) + TINY), height, radial


@kernel
def stepped(shape: Shape, step: Floats, pivot: Vector) -> Shape:
    """The shape moved along its own x, y and z, tilted towards x and y about the pivot, and changed in radius and form."""
    frame = frame_about(shape.axis)
    axis = unit(combine(frame, (step[3], step[4], 1.0)))
    arm = along(minus(shape.origin, pivot), combine(frame, (step[0], step[1], step[2])), 1.0)
    sine = cross(shape.axis, axis)
    swing = cross(sine, arm)
    arm = along(along(arm, swing, 1.0), cross(sine, swing), 1 / (1 + dot(shape.axis, axis)))
    return Shape(along(pivot, arm, 1.0), axis, shape.radius + step[5], shape.form + step[6], shape.kind)


@formula
def store(shapes: Floats, i: int, shape: Shape) -> None:
    set_row(shapes, i, shape.origin)
    shapes[i, 3], shapes[i, 4], shapes[i, 5] = shape.axis
    shapes[i, 6], shapes[i, 7], shapes[i, 8] = shape.radius, shape.form, shape.kind


def shape_in(shapes: Floats, i: int) -> Shape:
    """`load` for Python, which is slow with numpy's scalars."""
    x, y, z, axis_x, axis_y, axis_z, radius, form, kind = shapes[i].tolist()
    return Shape((x, y, z), (axis_x, axis_y, axis_z), radius, form, int(kind))
