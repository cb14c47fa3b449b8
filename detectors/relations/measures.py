"""The numbers that relations fix. The same ones test a relation and then make it hold."""

import math

import numpy as np

from ..arrays import Floats, Ints
from ..compiled import formula, lean_kernel
from ..shapes.shape import CONE, PLANE, ROW_WIDTH, SPHERE, STEP_SIZE, TORUS, Shape, load, meridian, stepped, store
from ..vectors import Vector, along, cross, dot, minus

# Of shapes a and b. The first six are b's axis and origin in a's frame.
TILT_X, TILT_Y, COSINE, OFFSET_X, OFFSET_Y, LEVEL = range(6)
RADIUS_OF, FORM_OF = 6, 7  # of a alone
TUBE_GAP, FORM_GAP, RADIUS_GAP = 8, 9, 10  # a's less b's; a cone's radius is taken at the other's origin
APART = 11  # from a's plane, axis or centre to b's origin
ROLLING = 12  # from a to a ball that fills b
LEANING = 13  # between the plane a and the side of the cone b
BEND = 14  # from the axis of a to the middle of the tube of the torus b
UNEVENNESS = 15  # how much further b is from a than from c
MIRRORED = 16  # added to another: b is first reflected in the plane c
MIDWAY = 2 * MIRRORED  # added to another: b's origin is first moved half way to c's

ANGLES = (TILT_X, TILT_Y, COSINE, LEANING)  # the others are lengths
NOBODY = -1
Row = tuple[int, int, int, int]  # a measure, and the indices of a, b and c

_NUDGE = 1e-6
_NUDGES = _NUDGE * np.vstack([np.zeros(STEP_SIZE), np.eye(STEP_SIZE), -np.eye(STEP_SIZE)])


def moved(shapes: Floats, steps: Floats) -> Floats:
    """The shapes after (n, STEP_SIZE) steps."""
    return _variants(shapes, steps[:, None])


def nudged(shapes: Floats, steps: Floats | None = None) -> Floats:
    """Each shape after its step, followed by its variants for central differences."""
    return _variants(shapes, (np.zeros((len(shapes), 1, 1)) if steps is None else steps[:, None]) + _NUDGES)


def values_on(shapes: Floats, rows: Ints) -> Floats:
    values = np.zeros((len(rows), 3, 1))
    _fill_values(shapes, np.ascontiguousarray(rows, np.int32).reshape(-1, 4), values)
    return values[:, 0, 0]


def measured(variants: Floats, rows: Ints) -> tuple[Floats, Floats]:
    """The value of each row on `nudged` shapes, and its (m, 3, STEP_SIZE) change with the steps of a, b and c."""
    values = np.zeros((len(rows), 3, len(_NUDGES)))
    _fill_values(variants, np.ascontiguousarray(rows, np.int32).reshape(-1, 4), values)
    return values[:, 0, 0], (values[:, :, 1 : STEP_SIZE + 1] - values[:, :, STEP_SIZE + 1 :]) / (2 * _NUDGE)


def deviations(slopes: Floats, rows: Ints, roots: Floats) -> Floats:
    """The standard deviation of each row's value."""
    return np.sqrt(np.square(whitened(slopes, rows, roots)).sum(axis=(1, 2)))


def whitened(slopes: Floats, rows: Ints, roots: Floats) -> Floats:
    """Slopes by steps of one standard deviation."""
    return (slopes[:, :, None] @ roots[rows[:, 1:]])[:, :, 0]


def _variants(shapes: Floats, steps: Floats) -> Floats:
    variants = np.repeat(shapes, steps.shape[1], axis=0)
    _step_all(variants, np.ascontiguousarray(steps).reshape(-1, STEP_SIZE))
    return variants.reshape(-1, ROW_WIDTH)


@lean_kernel
def _step_all(shapes: Floats, steps: Floats) -> None:
    for i in range(len(shapes)):
        shape = load(shapes, i)
        store(shapes, i, stepped(shape, steps[i], shape.origin))


@lean_kernel
def _fill_values(variants: Floats, rows: Ints, values: Floats) -> None:
    count = values.shape[2]
    for i in range(len(rows)):
        for slot in range(3):
            for nudge in range(count if rows[i, slot + 1] != NOBODY else 0):
                a = load(variants, rows[i, 1] * count + nudge * (slot == 0))
                b = load(variants, rows[i, 2] * count + nudge * (slot == 1))
                c = load(variants, rows[i, 3] * count + nudge * (slot == 2))
                values[i, slot, nudge] = _measure(rows[i, 0], a, b, c)


@formula
def _measure(code: int, a: Shape, b: Shape, c: Shape) -> float:
    origin, axis = b.origin, b.axis
    if code >= MIDWAY:
        origin = along(origin, minus(c.origin, origin), 0.5)
    elif code >= MIRRORED:
        origin = along(origin, c.axis, -2 * dot(minus(origin, c.origin), c.axis))
        axis = along(axis, c.axis, -2 * dot(axis, c.axis))
    code %= MIRRORED
    if code <= LEVEL:
        direction = a.side if code % 3 == 0 else cross(a.axis, a.side) if code % 3 == 1 else a.axis
        return dot(direction, axis if code <= COSINE else minus(origin, a.origin))
    if code == RADIUS_OF:
        return a.radius
    if code == FORM_OF:
        return a.form
    if code == TUBE_GAP:
        return _tube(a) - _tube(b)
    if code == FORM_GAP:
        return a.form - b.form
    if code == RADIUS_GAP:
        return a.radius - b.radius + (a.form * dot(minus(origin, a.origin), a.axis) if a.kind == CONE else 0.0)
    if code == ROLLING:
        return abs(_away(a, along(origin, b.side, b.radius if b.kind == TORUS else 0.0))) - _tube(b)
    if code == LEANING:
        return abs(dot(a.axis, axis)) - b.form / math.sqrt(1 + b.form * b.form)
    return _apart(a, origin) - (b.radius if code == BEND else _apart(c, origin) if code == UNEVENNESS else 0.0)


@formula
def _tube(shape: Shape) -> float:
    """The radius of the ball about its origin, or on its ring, that touches it all round."""
    return shape.form if shape.kind == TORUS else shape.radius / math.sqrt(1 + shape.form * shape.form)


@formula
def _apart(shape: Shape, point: Vector) -> float:
    reach, height, _ = meridian(shape.origin, shape.axis, point)
    return math.sqrt(reach * reach * (shape.kind != PLANE) + height * height * (shape.kind <= SPHERE))


@formula
def _away(shape: Shape, point: Vector) -> float:
    """The distance from a surface of revolution, of either sign. It compiles faster than `kinds.distance`."""
    reach, height, _ = meridian(shape.origin, shape.axis, point)
    if shape.kind <= SPHERE:
        return _apart(shape, point) - shape.radius
    if shape.kind == TORUS:
        return math.sqrt((reach - shape.radius) ** 2 + height * height) - shape.form
    return (reach - shape.radius - height * shape.form) / math.sqrt(1 + shape.form * shape.form)
