"""How far colliders overshoot the body, and the volume of their union. Both are found from seeded probes."""

import math

import numpy as np

from ...detectors.arrays import Flags, Floats
from ...detectors.compiled import formula, lean_kernel
from ...detectors.vectors import Vector, row, squared_distance
from ..simplification.witnesses import to_triangle
from .body import Body
from .hulls import hull_of, planes_of
from .interior import are_inside
from .result import Collider, frame_of, own_points

_PROBES, _CLIMBERS = 400, 40
_CLIMBS = (0.3, 0.15, 0.07, 0.03, 0.01)  # shares of the way to a vertex
_VOLUME_PROBES = 40_000


@formula
def _to_bounds(point: Vector, a: Vector, b: Vector, c: Vector) -> float:
    square = 0.0
    for k in range(3):
        gap = max(min(a[k], b[k], c[k]) - point[k], point[k] - max(a[k], b[k], c[k]), 0.0)
        square += gap * gap
    return square


@lean_kernel
def _farthest(probes: Floats, soup: Floats, landmarks: Floats, beyond: float) -> tuple[int, float]:
    """The probe that is farthest from the soup, and its distance; -1 if none is beyond the given one."""
    farthest, most, nearest = -1, beyond * beyond, 0
    for probe in range(len(probes)):
        point, least = row(probes, probe), math.inf
        for i in range(len(landmarks)):
            least = min(least, squared_distance(point, row(landmarks, i)))
        first = nearest  # the last probe's triangle often settles this one too
        for _ in range(len(soup) // 3):
            if least <= most:
                break
            a, b, c = row(soup, first), row(soup, first + 1), row(soup, first + 2)
            square = to_triangle(point, a, b, c) if _to_bounds(point, a, b, c) < least else least
            if square < least:
                least, nearest = square, first
            first = first + 3 if first + 3 < len(soup) else 0
        if least > most:
            farthest, most = probe, least
    return farthest, math.sqrt(most)


def overshoot_of(shape: Collider, body: Body, floor: float) -> float:
    """The farthest that a point of the shape, outside the body, is from it. Anything less than `floor` gives that."""
    rng, frame = np.random.default_rng(0), frame_of(shape)
    vertices = (1 - 1e-6) * own_points(shape) @ frame[:3, :3].T + frame[:3, 3]
    weights = rng.random((_PROBES, 4)) * (np.arange(4) <= rng.integers(1, 4, (_PROBES, 1)))  # edges, faces and inside
    mixed = np.einsum("ij,ijk->ik", weights, vertices[rng.integers(len(vertices), size=weights.shape)])
    probes, worst = np.concatenate([vertices, mixed / weights.sum(axis=1, keepdims=True)]), None
    for share in (*_CLIMBS, 0.0):
        probes = probes[~are_inside(body.interior, probes)]
        index, floor = _farthest(probes, body.soup, body.landmarks, floor)
        worst = probes[index] if index >= 0 else worst
        if worst is None:
            break
        towards = vertices[rng.integers(len(vertices), size=(_CLIMBERS, 2))].mean(axis=1)
        probes = worst + share * rng.random((_CLIMBERS, 1)) * (towards - worst)
    return floor


class Region:
    """The space that a collider takes."""

    def __init__(self, shape: Collider) -> None:
        self._shape, self._frame = shape, frame_of(shape)
        points = own_points(shape)
        self._low, self._high = points.min(axis=0), points.max(axis=0)
        self._planes = planes_of(hull_of(points, len(points) + 4)) if shape["kind"] == "hull" else None
        corners = self._placed(points)
        self.bounds = corners.min(axis=0), corners.max(axis=0)

    def holds(self, points: Floats, slack: float = 0.0) -> Flags:
        own = (points - self._frame[:3, 3]) @ self._frame[:3, :3]
        if self._planes:
            return (own @ self._planes[0].T <= self._planes[1] + slack).all(axis=1)
        if self._shape["kind"] == "box":
            return (np.abs(own) <= self._high + slack).all(axis=1)
        past_end = np.maximum(np.abs(own[:, 2]) - self._shape.get("length", 0.0) / 2 - slack, 0)
        within = own[:, 0] ** 2 + own[:, 1] ** 2 + past_end**2 <= (self._shape["radius"] + slack) ** 2
        return within & (past_end == 0) if self._shape["kind"] == "cylinder" else within

    def probes(self, count: int) -> tuple[Floats, float]:
        """Random points in it, and the volume that each stands for."""
        points = self._placed(np.random.default_rng(0).uniform(self._low, self._high, (count, 3)))
        return points[self.holds(points)], float(np.prod(self._high - self._low)) / count

    def _placed(self, points: Floats) -> Floats:
        return points @ self._frame[:3, :3].T + self._frame[:3, 3]


def volume_of(shapes: list[Collider]) -> float:
    regions, volume = list(map(Region, shapes)), 0.0
    for number, region in enumerate(regions):
        probes, grain = region.probes(_VOLUME_PROBES // len(regions))
        for earlier in regions[:number]:
            if (earlier.bounds[0] < region.bounds[1]).all() and (region.bounds[0] < earlier.bounds[1]).all():
                probes = probes[~earlier.holds(probes)]
        volume += grain * len(probes)
    return volume
