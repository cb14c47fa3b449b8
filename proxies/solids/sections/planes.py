"""Planes to cut along, and the axes of their drawings."""

import math
import re
from dataclasses import dataclass

import numpy as np

from ....detectors.arrays import Floats
from ..solid import Face, Solid

ACROSS = math.sin(math.radians(1))  # the largest cosine of a right angle
ALONG = math.cos(math.radians(1))
_FINEST = 1e-5  # of the solid's size: a few steps of single precision
_MOST_DIRECTIONS = 6


@dataclass(frozen=True, eq=False)
class Plane:
    """The points p with `normal @ p == level`."""

    normal: Floats  # of unit length
    level: float

    @property
    def name(self) -> str:
        terms = [f"{factor:+.8g}{axis}" for factor, axis in zip(self.normal, "xyz", strict=True) if factor]
        left = re.sub(r"(?<=[+-])1(?=[xyz])", "", "".join(terms)).removeprefix("+")
        return f"{left}={self.level:.10g}"

    def foot_of(self, point: Floats) -> Floats:
        return point - self.normal * (point @ self.normal - self.level)


def size_of(solid: Solid) -> float:
    return float(np.ptp(solid.vertices, axis=0).max())


def precision_of(solid: Solid) -> float:
    """Lengths below this say nothing about the part."""
    return max(solid.model.noise, _FINEST * size_of(solid))


def rounded(solid: Solid, length: float) -> float:
    """Without the digits that mean nothing."""
    return round(float(length), 2 - math.floor(math.log10(precision_of(solid)))) + 0.0


def largest_faces(solid: Solid) -> list[Face]:
    return [solid.faces[index] for index in np.argsort(-solid.face_areas, kind="stable")]


def direction_of(face: Face) -> list[float] | None:
    return face.parameters.get("normal", face.parameters.get("axis"))


def main_directions(solid: Solid) -> Floats:
    """The normals and axes of the largest faces, and then the axes of the coordinates."""
    given = map(direction_of, largest_faces(solid))
    own = distinct(np.reshape([direction for direction in given if direction is not None], (-1, 3)))
    return distinct(np.vstack([own, np.eye(3)[::-1]]), len(own) + 3)


def distinct(directions: Floats, most: int = _MOST_DIRECTIONS) -> Floats:
    """The first of each set of parallel vectors, at unit length."""
    lengths = np.linalg.norm(directions, axis=1)
    rest, kept = directions[lengths > ACROSS] / lengths[lengths > ACROSS, None], np.empty((0, 3))
    while len(rest) and len(kept) < most:
        kept, rest = np.vstack([kept, rest[0]]), rest[np.abs(rest @ rest[0]) < ALONG]
    return kept


def drawing_frame(solid: Solid, plane: Plane) -> tuple[Floats, Floats]:
    """A plane across an axis keeps the solid's coordinates, upright. On another, the part lies level and centred."""
    if np.count_nonzero(plane.normal) == 1:
        named = solid.model.up or "z"
        up = np.eye(3)["xyz".index(named[-1])] * (-1 if named.startswith("-") else 1)
        x = next(axis for axis in np.eye(3) if not axis @ up and not axis @ plane.normal)
        y = np.cross(up, x) if up @ plane.normal else up
        return plane.foot_of(np.zeros(3)), np.array([x, y, np.cross(x, y)])
    directions = main_directions(solid)
    guide = directions[np.abs(directions @ plane.normal).clip(ACROSS).argmin()]
    sides = distinct(np.array([side := np.cross(plane.normal, guide), np.cross(side, plane.normal)]))
    x = sides[np.ptp(solid.vertices @ sides.T, axis=0).argmax()]
    axes = np.array([x, np.cross(plane.normal, x), plane.normal])
    local = solid.vertices @ axes.T
    return plane.foot_of((local.min(axis=0) + local.max(axis=0)) / 2 @ axes), axes
