"""The rims and holes of thin plates, in points that have no noise.

Such a face has one row of points of its own, or only a few, which fit any shape. But it stands square to the plate,
and the points on its edges, which the plate has claimed, lie on it too.
"""

import math

import numpy as np

from .arrays import Floats, Ints
from .cloud import Cloud
from .compiled import formula, lean_kernel
from .fitting import refine
from .flooding import FREE, INLIER_SIGMAS, Claims, draw, flood, no_claims
from .regions import Region, Segmentation
from .shapes.kinds import distance
from .shapes.shape import CYLINDER, PLANE, Shape, make
from .vectors import Vector, along, cross, dot, minus, row, squared_distance, unit

_NEARBY, _FEWEST_WITNESSES, _MOST_FAILURES = 64, 9, 100
_ON_SHAPE = 0.3  # in noise sigmas


def find_rims(segmentation: Segmentation) -> None:
    owner, anyone = segmentation.claims.owner, no_claims(segmentation.cloud)
    failures = 0
    for point in np.flatnonzero(owner == FREE).tolist():
        if owner[point] == FREE and failures < _MOST_FAILURES:
            shape = _rim_at(segmentation, point)
            failures += not (shape and _follow(segmentation, anyone, shape, point))


def _nearby(cloud: Cloud, point: int) -> Ints:
    """The points round this one, nearest first."""
    cells = [cloud.cell_of[point], *cloud.links[cloud.cell_of[point]]]
    points = np.concatenate(
        [np.arange(cloud.start[cell], cloud.start[cell + 1], dtype=np.int32) for cell in cells if cell >= 0]
    )
    return points[np.argsort(((cloud.points[points] - cloud.points[point]) ** 2).sum(axis=1), kind="stable")[:_NEARBY]]


def _rim_at(segmentation: Segmentation, point: int) -> Shape | None:
    cloud, owner = segmentation.cloud, segmentation.claims.owner
    nearby, tolerance = _nearby(cloud, point), _ON_SHAPE * cloud.noise[cloud.cell_of[point]]
    beside = [segmentation.regions[label].shape for label in dict.fromkeys(owner[nearby].tolist()) if label != FREE]
    walls = [best_wall(cloud.points, owner, nearby, shape.axis, tolerance) for shape in beside[:4]]
    return max(walls, key=lambda wall: wall[1])[0] if any(score for _, score in walls) else None


def _follow(segmentation: Segmentation, anyone: Claims, shape: Shape, point: int) -> bool:
    """Grow the wall over every point that lies on it, and add it with the free ones if there are witnesses enough."""
    cloud, before = segmentation.cloud, 0
    while (
        count := flood(cloud, anyone, shape, _ON_SHAPE, int(cloud.cell_of[point]), 3 * before + 30, False)[0]
    ) > before:
        witnesses, before = anyone.members[:count].copy(), count
        shape = refine(shape, draw(cloud, witnesses, 256), 3)[0]
    if before < _FEWEST_WITNESSES:
        return False
    own = witnesses[segmentation.claims.owner[witnesses] == FREE]
    if not max(2, len(witnesses) / 8) <= len(own) <= 0.9 * len(witnesses):
        return False
    segmentation.add(Region(shape, _ON_SHAPE / INLIER_SIGMAS, witnesses=witnesses), own)
    return True


@formula
def _wall_through(a: Vector, b: Vector, c: Vector, axis: Vector, tolerance: float) -> Shape:
    """The cylinder along the axis through three points, or the plane if they line up when seen along it."""
    to_b, to_c = minus(b, a), minus(c, a)
    to_b, to_c = along(to_b, axis, -dot(to_b, axis)), along(to_c, axis, -dot(to_c, axis))
    area = dot(cross(to_b, to_c), axis)
    if area * area <= tolerance * tolerance * dot(to_b, to_b) / 9:
        return make(PLANE, a, unit(cross(axis, to_b)), 0.0, 0.0)
    offset = cross(along(along((0.0, 0.0, 0.0), to_c, -dot(to_b, to_b)), to_b, dot(to_c, to_c)), axis)
    center = along(a, offset, -0.5 / area)
    return make(CYLINDER, center, axis, math.sqrt(squared_distance(center, a)), 0.0)


@lean_kernel
def best_wall(points: Floats, owner: Ints, nearby: Ints, axis: Vector, tolerance: float) -> tuple[Shape, float]:
    """Of the walls along the axis through the first point, the one that holds most points; free ones count double."""
    first = row(points, nearby[0])
    best, most = make(PLANE, first, axis, 0.0, 0.0), 0.0
    for b in range(1, min(len(nearby), 24)):
        for c in range(1, b):
            shape = _wall_through(first, row(points, nearby[b]), row(points, nearby[c]), axis, tolerance)
            held = free = 0
            for i in nearby:
                on_shape = abs(distance(shape, row(points, i))) <= tolerance
                held, free = held + on_shape, free + (on_shape and owner[i] == FREE)
            score = held + free + (0.5 if shape.kind == PLANE else 0.0)
            if score > most and free > 1 and held > 5 and dot(shape.axis, shape.axis) > 0.5:
                best, most = shape, score
    return best, most
