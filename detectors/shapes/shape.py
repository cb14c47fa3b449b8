"""What all kinds of surface share.

A kind's module has:

- `FREE`: which of the numbers of a step (see `stepped`) change it;
- its signed distance, positive outside, with the derivatives. A surface of revolution gives a `profile`: a curve in
  the half-plane of reach (distance from the axis) and height (along it). Any other gives a `slope`;
- a way to estimate it from a sample;
- `parameters`: its keys of the result format.
"""

import math
from typing import Any, NamedTuple

from ..arrays import Floats
from ..compiled import formula, kernel
from ..vectors import TINY, ZERO, Vector, along, combine, cross, dot, frame_about, minus, row, set_row, unit

PLANE, SPHERE, CYLINDER, CONE, TORUS, ELLIPSOID = range(6)
KIND_COUNT = 6
ROW_WIDTH = 13
STEP_SIZE, REVOLVED_STEP_SIZE = 9, 7

Parameters = dict[str, Any]  # numbers, vectors and frames
Profile = tuple[float, float, float, float, float]  # distance; its change with reach, height, radius and form
Slope = tuple[float, Vector, Vector]  # distance; its change with the point; and with radius, form and depth


class Shape(NamedTuple):
    origin: Vector  # on the axis
    axis: Vector
    radius: float  # a cone's at its origin; a torus's major one
    form: float  # a cone's slope; a torus's minor radius
    kind: int
    side: Vector = ZERO  # square to the axis, for a shape that is not revolved about it
    depth: float = 0.0


@formula
def make(kind: int, origin: Vector, axis: Vector, radius: float, form: float) -> Shape:
    """A surface of revolution. In a kernel, a constant kind given straight to `Shape` would become part of its type."""
    return Shape(origin, axis, radius, form, kind, ZERO, 0.0)


@formula
def load(shapes: Floats, i: int) -> Shape:
    """The shape in a row of an (n, ROW_WIDTH) table."""
    axis, side = (shapes[i, 3], shapes[i, 4], shapes[i, 5]), (shapes[i, 9], shapes[i, 10], shapes[i, 11])
    return Shape(row(shapes, i), axis, shapes[i, 6], shapes[i, 7], int(shapes[i, 8]), side, shapes[i, 12])


@formula
def store(shapes: Floats, i: int, shape: Shape) -> None:
    set_row(shapes, i, shape.origin)
    shapes[i, 3], shapes[i, 4], shapes[i, 5] = shape.axis
    shapes[i, 6], shapes[i, 7], shapes[i, 8], shapes[i, 12] = shape.radius, shape.form, shape.kind, shape.depth
    shapes[i, 9], shapes[i, 10], shapes[i, 11] = shape.side


def shape_in(shapes: Floats, i: int) -> Shape:
    """`load` for Python, which is slow with numpy's scalars."""
    values = shapes[i].tolist()
    radius, form, kind = values[6:9]
    return Shape(tuple(values[:3]), tuple(values[3:6]), radius, form, int(kind), tuple(values[9:12]), values[12])


def as_row(shape: Shape) -> tuple[float, ...]:
    return (*shape.origin, *shape.axis, shape.radius, shape.form, shape.kind, *shape.side, shape.depth)


@formula
def meridian(origin: Vector, axis: Vector, point: Vector) -> tuple[float, float, Vector]:
    """The point's reach, its height, and its offset from the axis."""
    offset = minus(point, origin)
    height = dot(offset, axis)
    radial = along(offset, axis, -height)
    return math.sqrt(dot(radial, radial) + TINY), height, radial


@formula
def slid(shape: Shape, height: float) -> Shape:
    """The same cylinder or cone, with its origin moved along its axis."""
    return make(
        shape.kind, along(shape.origin, shape.axis, height), shape.axis, shape.radius + height * shape.form, shape.form
    )


@formula
def _tilted(vector: Vector, old: Vector, new: Vector) -> Vector:
    """By the shortest turn that takes one direction to the other."""
    sine = cross(old, new)
    swing = cross(sine, vector)
    return along(along(vector, swing, 1.0), cross(sine, swing), 1 / (1 + dot(old, new)))


@kernel
def stepped(shape: Shape, step: Floats, pivot: Vector) -> Shape:
    """The shape moved along its own x, y and z, tilted towards x and y about the pivot, and changed in radius and form.

    A step of STEP_SIZE also changes its depth, and spins it about its axis.
    """
    frame = frame_about(shape.axis)
    axis = unit(combine(frame, (step[3], step[4], 1.0)))
    arm = along(minus(shape.origin, pivot), combine(frame, (step[0], step[1], step[2])), 1.0)
    origin = along(pivot, _tilted(arm, shape.axis, axis), 1.0)
    side, depth = shape.side, shape.depth
    if len(step) == STEP_SIZE:
        side, depth = unit(_tilted(along(side, cross(shape.axis, side), step[8]), shape.axis, axis)), depth + step[7]
    return Shape(origin, axis, shape.radius + step[5], shape.form + step[6], shape.kind, side, depth)
