"""Triangle meshes that a sensor can scan."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from .frames import Array

_LEAF = 24  # triangles that are tested against the same rays


@dataclass(frozen=True)
class Triangles:
    corners: Array  # (m, 3, 3)

    @cached_property
    def bounds(self) -> Array:
        return np.array([self.corners.min(axis=(0, 1)), self.corners.max(axis=(0, 1))])

    @cached_property
    def _halves(self) -> list["Triangles"]:
        middles = self.corners.mean(axis=1)
        order = np.argsort(middles[:, np.ptp(middles, axis=0).argmax()], kind="stable")
        return [Triangles(self.corners[half]) for half in np.array_split(order, 2)]

    def cast(self, origin: Array, directions: Array, _: np.random.Generator) -> Array:
        """How far each ray goes before it meets either side of a triangle; infinite if it misses."""
        with np.errstate(divide="ignore", invalid="ignore"):  # a ray may run along a face
            return self._distances(origin, np.ascontiguousarray(directions.T))

    def _distances(self, origin: Array, columns: Array) -> Array:
        low, high = (self.bounds - origin)[:, :, None] / columns
        enter, leave = np.minimum(low, high).max(axis=0), np.maximum(low, high).min(axis=0)
        is_near = leave + 1e-9 >= np.maximum(enter, 0)
        distances, near = np.full(len(enter), np.inf), columns[:, is_near]
        if near.size and len(self.corners) > _LEAF:
            distances[is_near] = np.minimum(*(half._distances(origin, near) for half in self._halves))
        elif near.size:
            distances[is_near] = _nearest(self.corners - origin, near)
        return distances


def _nearest(corners: Array, columns: Array) -> Array:
    """For rays from the origin. One meets a triangle if it is a sum of the corners with no negative weight."""
    sides = np.cross(corners, np.roll(corners, -1, axis=1))
    volumes = np.einsum("ij,ij->i", sides[:, 0], corners[:, 2])
    weights = (sides / volumes[:, None, None]) @ columns
    return np.where(weights.min(axis=1) >= 0, 1 / weights.sum(axis=1), np.inf).min(axis=0)
