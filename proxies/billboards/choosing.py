"""Planes, one after the other, each the densest in Hough space among what the others leave (Décoret et al. 2003)."""

import numpy as np

from ...detectors.arrays import Floats
from ...detectors.outlooks import spiral
from ...progress import Progress
from ..asset import Asset
from .hough import densest, refined
from .witnesses import Segments, Sights

_DIRECTIONS, _FACE_NORMALS = 240, 40
_VOTERS = 2500
_NEGLIGIBLE = 2e-4  # of the sights
_URGENCY = 4  # what is beyond the error bound weighs this many times as much as all sights
_TIE = 0.05  # of the sights that a plane covers
_BANDS = (0.01, 0.003, 0.001, 0.0001)
_ROUNDS = 2


def candidate_normals(asset: Asset) -> Floats:
    """Those that the most area shares, and a hemisphere of others."""
    corners = asset.points[asset.triangles]
    normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    areas = np.linalg.norm(normals, axis=1)
    normals = normals[areas > 0] / areas[areas > 0, None]
    normals *= np.where(normals @ (0.31, 0.53, 0.79) < 0, -1, 1)[:, None]  # any direction that faces seldom lie along
    cells = np.round(normals * 50) @ (1, 128, 128**2)
    _, first, cell = np.unique(cells, return_index=True, return_inverse=True)
    commonest = np.argsort(-np.bincount(cell, areas[areas > 0]), kind="stable")[:_FACE_NORMALS]
    return np.concatenate([normals[first[commonest]], spiral(2 * _DIRECTIONS)[:_DIRECTIONS]])


def choose_planes(
    sights: Sights, surface: Floats, normals: Floats, count: int, bound: float | None, progress: Progress
) -> Floats:
    """At most `count` planes, as (n, 4). With a `bound`, no more than bring all of `surface` within it."""
    points = surface if bound else surface[:0]
    ones = np.ones(len(points))
    bounded = Segments(points, points, (bound or 0.0) * ones, np.zeros_like(points), 0 * ones, ones)
    cover = _Cover(bounded, sights)
    while len(cover.planes) < count and not (bound and cover.on_points.all()):
        progress(len(cover.planes) / count / 2, "Choosing planes")
        plane = cover.next_plane(normals)
        if not cover.needs(plane):
            break
        cover.add(plane)
    for done in range(_ROUNDS):
        progress((1 + done / _ROUNDS) / 2, "Refining planes")
        for _ in range(len(cover.planes)):
            plane = cover.take_oldest()
            if cover.planes and bound and cover.on_points.all():
                continue
            plane = cover.improved(plane, None if done else normals)
            if cover.needs(plane):
                cover.add(plane)
    return np.array(cover.planes)


def _fitted(plane: Floats, hits: Floats) -> Floats:
    """By least squares, to the hits in ever thinner bands."""
    for band in _BANDS:
        hits = hits[np.abs(hits @ plane[:3] - plane[3]) < band]
        if len(hits) < 4:
            break
        normal = np.linalg.eigh(np.cov(hits.T))[1][:, 0]
        plane = np.append(normal, hits.mean(axis=0) @ normal)
    return plane


class _Cover:
    """Planes, and how many of them cover each point and each sight."""

    def __init__(self, points: Segments, sights: Sights) -> None:
        self._points, self._sights, self._hits = points, sights.segments, sights.hits
        self._point_gain = len(sights.hits) + 1
        self.planes: list[Floats] = []
        self.on_points, self._on_sights = np.zeros(len(points.starts), int), np.zeros(len(sights.hits), int)

    def add(self, plane: Floats) -> None:
        self.planes.append(plane)
        self._count(plane, 1)

    def take_oldest(self) -> Floats:
        self._count(self.planes[0], -1)
        return self.planes.pop(0)

    def gain(self, plane: Floats) -> int:
        """The points that only this plane would cover come before any number of sights."""
        points = np.count_nonzero((self._points.gaps(plane) <= 0) & (self.on_points == 0))
        sights = np.count_nonzero((self._sights.gaps(plane) <= 0) & (self._on_sights == 0))
        return int(points * self._point_gain + sights)

    def needs(self, plane: Floats) -> bool:
        return not self.planes or self.gain(plane) > _NEGLIGIBLE * len(self._hits)

    def next_plane(self, normals: Floats) -> Floats:
        plane = refined(densest(self._left(_VOTERS), normals), self._left(4 * _VOTERS))
        if self.on_points.all():
            return plane
        plane = max([plane, _fitted(plane, self._hits)], key=self.gain)  # the bound may be finer than the bins
        if self.gain(plane) < self._point_gain:
            plane[3] = self._points.starts[self.on_points.argmin()] @ plane[:3]
        return plane

    def improved(self, plane: Floats, normals: Floats | None) -> Floats:
        """The best of a plane, one near it, and one along any of the normals. Near a flat face, it is put on that."""
        elsewhere = [] if normals is None else [self.next_plane(normals)]
        best = max([plane, refined(plane, self._left(4 * _VOTERS)), *elsewhere], key=self.gain)
        fitted, gain = _fitted(best, self._hits), self.gain(best)
        return fitted if self.gain(fitted) >= gain - _TIE * (gain % self._point_gain) else best

    def _count(self, plane: Floats, sign: int) -> None:
        self.on_points += sign * (self._points.gaps(plane) <= 0)
        self._on_sights += sign * (self._sights.gaps(plane) <= 0)

    def _left(self, most: int) -> Segments:
        """A sample of what is not covered."""
        points, sights = np.flatnonzero(self.on_points == 0), np.flatnonzero(self._on_sights == 0)[:most]
        urgent = self._points.only(points[:: 1 + len(points) // most])
        urgent.weights[:] = 1 + _URGENCY * len(sights) // max(len(urgent.weights), 1)
        return urgent.plus(self._sights.only(sights))
