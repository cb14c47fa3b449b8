"""Planes that nothing shows, through the edges at which primitives end with nothing beyond them.

They close the hidden sides of an object, and they trim the faces of an open scan.
"""

import math
from collections.abc import Iterator
from itertools import pairwise

import numpy as np
import shapely

from ....detectors.arrays import Floats
from ..measures import principal_axes
from .outlines import Outline
from .sheets import Sheet

_ROUGHNESS, _SHORTEST = 0.04, 0.2  # of an outline's width
_LEAST_FREE = 0.4  # of an edge
_OUTERMOST = 0.7  # a quantile: a ragged edge is a straight one with bites taken out
_STRAIGHT = 0.01  # of its length: the scatter of an edge that is no shadow's
_SNAP = math.sin(math.radians(8))


def rims_of(outline: Outline, directions: Floats, gap: float, aligned: bool) -> Iterator[Sheet]:
    """A rim is parallel to the first of `directions` that suits it. Any other is left out if `aligned`."""
    if outline.primitive.kind in ("cylinder", "cone"):
        yield from _caps(outline, gap)
    if outline.primitive.kind != "plane":
        return
    width = math.sqrt(outline.region.area)
    roughness = max(_ROUGHNESS * width, min(gap / 2, width / 4))
    for part in shapely.get_parts(shapely.orient_polygons(outline.region)):
        corners = shapely.get_coordinates(shapely.Polygon(part.exterior).simplify(roughness))
        for start, end in pairwise(corners):
            length = math.dist(start, end)
            if length > max(_SHORTEST * width, gap) and len(edge := _free_edge(outline, start, end, roughness)):
                along = (end - start) / length @ outline.axes[:2]
                middle, along, normal = _fitted(edge, along, outline.axes[2])
                suits = (np.abs(directions @ along) < _SNAP) & (np.abs(directions @ normal) > 0.7)
                if suits.any():
                    normal = directions[suits.argmax()] * np.sign(directions[suits.argmax()] @ normal)
                if suits.any() or not aligned or np.std(edge @ normal) < _STRAIGHT * length:
                    middle += normal * np.quantile((edge - middle) @ normal, _OUTERMOST)
                    yield _rectangle(middle, normal, along, length / 2 + gap, min(length, width))


def _free_edge(outline: Outline, start: Floats, end: Floats, roughness: float) -> Floats:
    """The probes by a side of the outline that have no primitive beyond them, if enough have none."""
    chord, offsets = end - start, outline.probes - start
    shares = offsets @ chord / (chord @ chord)
    near = (np.abs(shares - 0.5) < 0.45) & (np.linalg.norm(offsets - np.outer(shares, chord), axis=1) <= roughness)
    free = near & (outline.beyond < 0)
    return outline.points_at(outline.probes[free & (free.sum() > max(_LEAST_FREE * near.sum(), 1))])


def _fitted(edge: Floats, along: Floats, up: Floats) -> tuple[Floats, Floats, Floats]:
    """The middle and direction of the line through an edge, and the way out across it."""
    middle = edge.mean(axis=0)
    fitted = principal_axes(edge)[-1]
    along = fitted * np.copysign(1, fitted @ along)
    return middle, along, np.cross(along, up)


def _caps(outline: Outline, gap: float) -> Iterator[Sheet]:
    (left, right), (low, high) = outline.primitive.extent.bounds
    for height in (low, high):
        near = np.abs(outline.probes[:, 1] - height) < (high - low) / 10
        if near.any() and np.mean(outline.beyond[near] < 0) > _LEAST_FREE:
            arc = outline.points_at(np.linspace((left, height), (right, height), 9))
            middle = arc.mean(axis=0)
            reach = 2 * float(np.linalg.norm(arc - middle, axis=1).max()) + gap
            yield _rectangle(middle, outline.axes[2], outline.axes[0], reach, reach)


def _rectangle(middle: Floats, normal: Floats, along: Floats, reach: float, depth: float) -> Sheet:
    across = np.cross(normal, along)
    across /= np.linalg.norm(across)
    sides = np.array([reach * np.cross(across, normal), depth * across])
    return Sheet(middle, normal, middle + np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)]) @ sides, shapely.Polygon())
