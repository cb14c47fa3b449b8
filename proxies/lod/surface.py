"""The bare, welded mesh that is simplified, and samples of it. Its source has a diagonal of 1."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from ...detectors.arrays import Flags, Floats, Ints
from ...detectors.vectors import TINY
from ..simplification.fans import Fans, make_fans
from .nearest import Tree, make_tree

FOR_MEAN, _PROBES = 8000, 18_000  # samples
_EVENNESS = 0.6  # samples go by this power of area, since small triangles mark detail
_STEPS = np.array([0.7548776662466927, 0.5698402909980532])  # of an additive sequence that fills a square evenly


class Samples(NamedTuple):
    points: Floats
    normals: Floats
    weights: Floats  # the area that each stands for
    triangles: Ints
    shares: Floats  # (n, 3), barycentric


@dataclass(frozen=True)
class Surface:
    points: Floats
    triangles: Ints
    seams: Flags  # for each corner: whether the look changes across the edge that starts there

    def __len__(self) -> int:
        return len(self.triangles)

    @cached_property
    def tree(self) -> Tree:
        return make_tree(self.points, self.triangles)

    @cached_property
    def _doubled_areas(self) -> Floats:
        a, b, c = (self.points.take(column, axis=0) for column in self.triangles.T)
        return np.cross(b - a, c - a)

    @cached_property
    def areas(self) -> Floats:
        return np.sqrt(np.einsum("ij,ij->i", self._doubled_areas, self._doubled_areas)) / 2 + TINY

    @cached_property
    def normals(self) -> Floats:
        return self._doubled_areas / (2 * self.areas[:, None])

    @cached_property
    def probes(self) -> Floats:
        """Where the largest error is looked for: the vertices, and samples of the edges and the faces."""
        ranks = np.empty(len(self.points), int)
        ranks[self.triangles[self.tree.order]] = np.arange(len(self))[:, None]
        samples = self.samples(_PROBES)
        on_edges = samples.shares * (samples.shares > samples.shares.min(axis=1, keepdims=True))
        edges = self.at(samples.triangles[::3], on_edges[::3] / (on_edges[::3].sum(axis=1, keepdims=True) + TINY))
        return np.vstack([self.points[np.argsort(ranks)], samples.points, edges, self.samples(FOR_MEAN).points])

    def at(self, triangles: Ints, shares: Floats) -> Floats:
        return np.einsum("ij,ijk->ik", shares, self.points.take(self.triangles.take(triangles, axis=0), axis=0))

    def fans(self, locked: Flags | None = None) -> Fans:
        """A copy that can be edited."""
        return make_fans(
            self.points.copy(), self.triangles, np.zeros(len(self.points), bool) if locked is None else locked
        )

    def only(self, kept: Flags) -> "Surface":
        """With these triangles, and no point that they do not use."""
        triangles, used = self.triangles[kept], np.zeros(len(self.points), bool)
        used[triangles] = True
        numbers = np.cumsum(used, dtype=np.int32) - np.int32(1)
        return Surface(self.points[used], numbers[triangles], self.seams.reshape(-1, 3)[kept].ravel())

    @cached_property
    def _quotas(self) -> Floats:
        return np.cumsum(self.areas[self.tree.order] ** _EVENNESS)

    def samples(self, count: int, draw: int = 0) -> Samples:
        """Each lies near the one before it. Each draw gives others."""
        step = self._quotas[-1] / count
        ranks = np.searchsorted(self._quotas[:-1], (np.arange(count) + (0.5 + draw * _STEPS[0]) % 1) * step)
        triangles = self.tree.order[ranks]
        reach, turn = ((np.arange(count) + draw * count)[:, None] * _STEPS % 1).T
        reach = np.sqrt(reach)
        shares = np.column_stack([1 - reach, reach * (1 - turn), reach * turn])
        weights = self.areas[triangles] ** (1 - _EVENNESS) * step
        return Samples(self.at(triangles, shares), self.normals.take(triangles, axis=0), weights, triangles, shares)


def edited(fans: Fans, seams: Flags) -> Surface:
    return Surface(fans.points, fans.vertex.reshape(-1, 3), seams).only(fans.alive)
