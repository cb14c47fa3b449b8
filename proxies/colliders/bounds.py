"""The smallest box, sphere, capsule and cylinder around points.

Each is priced by its volume with a thin skin, so that flat shapes are not free.
"""

import math
from typing import NamedTuple

from ...detectors.arrays import Floats
from ...detectors.compiled import formula, lean_kernel
from ...detectors.vectors import (
    ZERO,
    Matrix,
    Vector,
    along,
    apply,
    combine,
    cross,
    dot,
    minus,
    row,
    squared_distance,
    times,
    unit,
)
from .hulls import Hull, face_normal

BOX, SPHERE, CAPSULE, CYLINDER, HULL = 1, 2, 4, 8, 16  # a set of kinds is their sum
KINDS = {"box": BOX, "sphere": SPHERE, "capsule": CAPSULE, "cylinder": CYLINDER, "hull": HULL}
SKIN = 0.002  # added to each width
IDENTITY = ((1.0, 0.0, 0.0), (0.0, 1.0, 0.0), (0.0, 0.0, 1.0))
_ROUND_PRICE = 1.01  # a box wins a tie


class Bound(NamedTuple):
    price: float
    kind: int
    center: Vector
    frame: Matrix  # a round shape's axis is the last row
    size: Vector  # of a round shape: its diameter twice, and the length of its straight part


@lean_kernel
def box_in(points: Floats, frame: Matrix) -> Bound:
    low, high = (math.inf, math.inf, math.inf), (-math.inf, -math.inf, -math.inf)
    for i in range(len(points)):
        x, y, z = apply(frame, row(points, i))
        low = (min(low[0], x), min(low[1], y), min(low[2], z))
        high = (max(high[0], x), max(high[1], y), max(high[2], z))
    size = minus(high, low)
    price = (size[0] + SKIN) * (size[1] + SKIN) * (size[2] + SKIN)
    return Bound(price, BOX, combine(frame, along(low, size, 0.5)), frame, size)


@lean_kernel
def _best_turn(points: Floats, box: Bound) -> Bound:
    """Wrap the points as they are seen along the box's last axis, and lay a side on each edge."""
    x, y, z = box.frame
    start, heading = 0, times(y, -1.0)
    for i in range(len(points)):
        if dot(row(points, i), x) < dot(row(points, start), x):
            start = i
    at, turned = start, False
    for _ in range(len(points)):
        following, straightest, direction = at, -2.0, heading
        for i in range(len(points)):
            edge = minus(row(points, i), row(points, at))
            edge = along(edge, z, -dot(edge, z))
            length = math.sqrt(dot(edge, edge))
            if length > 1e-6 and dot(edge, heading) / length + 1e-9 * length > straightest:
                following, direction = i, times(edge, 1 / length)
                straightest = dot(edge, heading) / length + 1e-9 * length
        other = box_in(points, (direction, cross(z, direction), z))
        if other.price < box.price * (1 - 1e-6):
            box = other
        if following == start or (turned and dot(direction, x) > 0):
            break
        at, heading, turned = following, direction, turned or dot(direction, x) < -1e-6
    return box


@formula
def _rolled(box: Bound) -> Bound:
    (x, y, z), (a, b, c) = box.frame, box.size
    return Bound(box.price, box.kind, box.center, (y, z, x), (b, c, a))


@lean_kernel
def smallest_box(hull: Hull) -> Bound:
    """Start flush with the best of the larger faces, and turn about each axis while that helps."""
    points, faces = hull.vertices, hull.faces
    box = box_in(points, IDENTITY)
    for face in range(len(faces)):
        normal = face_normal(points, faces, face)
        if math.sqrt(dot(normal, normal)) <= max(2 * hull.area / max(len(faces), 24), 1e-12):
            continue
        z = unit(normal)
        for k in range(3):
            x = unit(minus(row(points, faces[face, k]), row(points, faces[face, (k + 1) % 3])))
            other = box_in(points, (x, cross(z, x), z))
            if other.price < box.price * (1 - 1e-6):
                box = other
    for _ in range(2):
        before = box.price
        for _ in range(3):
            box = _rolled(_best_turn(points, box))
        if box.price > 0.995 * before:
            break
    return box


@lean_kernel
def _farthest(points: Floats, center: Vector, axis: Vector) -> Vector:
    """The longest offset from the centre, across the axis if it is not zero."""
    longest, most = ZERO, 0.0
    for i in range(len(points)):
        offset = minus(row(points, i), center)
        offset = along(offset, axis, -dot(offset, axis))
        if dot(offset, offset) > most:
            longest, most = offset, dot(offset, offset)
    return longest


@lean_kernel
def _middle(points: Floats, center: Vector, axis: Vector, steps: int) -> tuple[Vector, float]:
    """The centre and radius of a small ball or circle: step towards the farthest point, by ever less."""
    best, least, share = center, math.inf, 0.1
    for _ in range(steps):
        offset = _farthest(points, center, axis)
        if dot(offset, offset) < least:
            best, least = center, dot(offset, offset)
        center, share = along(center, offset, share), share * (1 - 4 / (steps + 4))
    return best, math.sqrt(least)


@lean_kernel
def _capsule(points: Floats, center: Vector, frame: Matrix, radius: float) -> Bound:
    low, high, axis = math.inf, -math.inf, frame[2]
    for i in range(len(points)):
        height = dot(minus(row(points, i), center), axis)
        cap = math.sqrt(max(radius * radius - squared_distance(row(points, i), center) + height * height, 0.0))
        low, high = min(low, height + cap), max(high, height - cap)
    length, wide = max(high - low, 0.0), radius + SKIN / 2
    price = _ROUND_PRICE * math.pi * wide * wide * (length + 4 / 3 * wide)
    return Bound(price, CAPSULE, along(center, axis, (low + high) / 2), frame, (2 * radius, 2 * radius, length))


@formula
def cheaper(a: Bound, b: Bound) -> Bound:
    return b if b.price < a.price else a


@lean_kernel
def smallest_bound(points: Floats, box: Bound, kinds: int, steps: int) -> Bound:
    """The cheapest of these kinds, on the axes of a box around the points. More steps centre it better."""
    best = Bound(box.price if kinds & BOX else math.inf, BOX, box.center, box.frame, box.size)
    if kinds & SPHERE and math.pi / 6 * max(box.size) ** 3 < best.price:
        center, radius = _middle(points, box.center, ZERO, steps)
        price = math.pi / 6 * (2 * radius + SKIN) ** 3
        best = cheaper(best, Bound(price, SPHERE, center, IDENTITY, (2 * radius, 2 * radius, 0.0)))
    for _ in range(3 if kinds & (CAPSULE | CYLINDER) else 0):
        box = _rolled(box)
        width, length = max(box.size[0], box.size[1]), box.size[2]
        if math.pi / 4 * width * width * (length - min(width, length) / 3) > best.price:
            continue
        center, radius = _middle(points, box.center, box.frame[2], steps)
        if kinds & CYLINDER:
            price = _ROUND_PRICE * math.pi * (radius + SKIN / 2) ** 2 * (length + SKIN)
            best = cheaper(best, Bound(price, CYLINDER, center, box.frame, (2 * radius, 2 * radius, length)))
        for widening in range(4 if kinds & CAPSULE else 0):  # a wider capsule can be shorter
            best = cheaper(best, _capsule(points, center, box.frame, radius * (1 + 0.02 * widening * widening)))
    return best
