"""What planes must account for: points of the surface, and the sights of it that the views have.

Both are segments, which a plane covers by coming near enough. Lengths are in radii of the asset.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import uniform_filter

from ...detectors.arrays import Floats
from ...errors import PrimitivaError
from ..asset import Asset
from ..baking.looks import blend, colors_at, unit
from .views import View

SAMPLES, SIGHTS = 50_000, 20_000
_LONGEST, _SKEW = 0.3, 1.5  # how far before or behind the surface a plane may show it; most allow far less
_FACINGS = (-0.2, 0.9)
_STRAY = 0.2  # the share of the views in which a place may be outside the silhouette
_DOUBLINGS = 4
_FRINGE, _FRINGE_PIXELS = 5, 9  # a pixel with background all round is this many times more likely to be chosen


class Segments(NamedTuple):
    starts: Floats
    ends: Floats
    slacks: Floats  # how far from it a plane may pass
    normals: Floats  # of the surface
    facings: Floats  # the least cosine between this and a plane's normal
    weights: Floats

    def only(self, chosen: NDArray[np.intp]) -> "Segments":
        return Segments(*(column[chosen] for column in self))

    def plus(self, other: "Segments") -> "Segments":
        return Segments(*map(np.concatenate, zip(self, other, strict=True)))

    def gaps(self, plane: Floats) -> Floats:
        """How much nearer a plane, as its normal and offset, must come to cover each. It does at 0 or less."""
        starts, ends = self.starts @ plane[:3] - plane[3], self.ends @ plane[:3] - plane[3]
        gaps = np.maximum(np.minimum(starts, ends), -np.maximum(starts, ends)) - self.slacks
        return np.where(np.abs(self.normals @ plane[:3]) >= self.facings, gaps, np.inf)


class Sights(NamedTuple):
    hits: Floats  # where a pixel's ray meets the surface
    eyes: Floats  # the direction back along the ray
    segments: Segments  # the part of the ray in which a billboard can stand in for the hit


def surface_points(asset: Asset, random: np.random.Generator) -> Floats:
    """Points spread by area, and then the vertices, less what is cut away."""
    corners = asset.points[asset.triangles]
    areas = np.linalg.norm(np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]), axis=1)
    if not areas.any():
        raise PrimitivaError("The mesh's faces have no area")
    spread = random.choice(len(areas), SAMPLES, p=areas / areas.sum())
    inside = random.random((SAMPLES, 2))
    inside = np.where(inside.sum(axis=1, keepdims=True) > 1, 1 - inside, inside)
    solid = np.flatnonzero(areas)
    owner, corner = np.divmod(np.unique(asset.triangles[solid], return_index=True)[1], 3)
    triangles, weights = np.append(spread, solid[owner]), np.concatenate([inside, np.eye(3)[corner, 1:]])
    points = blend(corners, triangles, weights)[colors_at(asset, triangles, weights)[:, 3] > 0]
    if len(points) < 4:
        raise PrimitivaError("The mesh's materials cut all of it away")
    return points.astype(float)


def sights_of(asset: Asset, views: list[View], random: np.random.Generator) -> Sights:
    """Their demands vary, so a plane covers more the nearer it is to the surface, and the more nearly tangent."""
    seen = [np.flatnonzero(np.isfinite(view.heights)) for view in views]
    share = min(SIGHTS / max(sum(map(len, seen)), 1), 1)
    found = []
    for view, pixels in zip(views, seen, strict=True):
        fringe = uniform_filter(np.isinf(view.heights).astype(float), _FRINGE_PIXELS)
        chances = 1 + _FRINGE * fringe.ravel()[pixels]
        chosen = pixels[np.searchsorted(chances.cumsum(), chances.sum() * random.random(round(share * len(pixels))))]
        rows, columns = np.divmod(chosen, view.heights.shape[1])
        hits = view.unproject(np.column_stack([columns + 0.5, rows + 0.5, view.heights.ravel()[chosen]]))
        edges = np.diff(asset.points[asset.triangles[view.triangles.ravel()[chosen]]], axis=1).swapaxes(0, 1)
        found.append(np.stack([hits, np.broadcast_to(view.axes[2], hits.shape), unit(np.cross(*edges))], axis=1))
    hits, eyes, normals = random.permutation(np.concatenate(found)).swapaxes(0, 1).copy()
    spans = eyes * _LONGEST * random.random((len(hits), 1)) ** _SKEW
    starts, ends = (_within_silhouettes(views[::4], hits, side * spans) for side in (1, -1))
    slacks, facings = np.full(len(hits), views[0].pixel / 4), random.uniform(*_FACINGS, len(hits))
    return Sights(hits, eyes, Segments(starts, ends, slacks, normals, facings, np.ones(len(hits))))


def _within_silhouettes(views: list[View], hits: Floats, spans: Floats) -> Floats:
    """How far each span goes before a billboard there would spoil the outline. This keeps planes inside thin parts."""
    ends, going = hits.copy(), np.arange(len(hits))
    for share in 2.0 ** np.arange(1 - _DOUBLINGS, 1):
        places = hits[going] + share * spans[going]
        inside = np.mean([view.misses(places) for view in views], axis=0) <= _STRAY
        going = going[inside]
        ends[going] = places[inside]
    return ends
