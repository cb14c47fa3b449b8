"""Small helpers for geometry seen from above."""

import numpy as np
import shapely

from ...arrays import Floats, Ints

PIXEL = 0.15  # so coarse that the far floor of a laser scan still has a point in each


def pixels(points: Floats, size: float = PIXEL) -> Ints:
    """A number for the square that each point lies over."""
    return np.floor(points[:, 0] / size).astype(np.int64) * 2**32 + np.floor(points[:, 1] / size).astype(np.int64)


def thinned(points: Floats, size: float = PIXEL) -> Floats:
    """One of the points over each square."""
    return points[np.unique(pixels(points, size), return_index=True)[1]]


def left_of(direction: Floats) -> Floats:
    return np.array([-direction[1], direction[0]])


def upright_axes(along: Floats) -> Floats:
    return np.array([[*along, 0.0], [*left_of(along), 0.0], [0.0, 0.0, 1.0]])


def lifted(corners: Floats, heights: Floats | float) -> Floats:
    return np.column_stack([corners, np.broadcast_to(heights, len(corners))])


def loops_of(polygon: shapely.Polygon) -> list[Floats]:
    """The corners of its outline, anticlockwise, and then those of each hole, clockwise."""
    return [shapely.get_coordinates(ring)[:-1] for ring in shapely.get_rings(shapely.orient_polygons(polygon))]


def trimmed(shape: shapely.Geometry, width: float) -> list[shapely.Polygon]:
    """Its pieces, without the parts that are narrower than the width."""
    return [piece.simplify(1e-4) for piece in shapely.get_parts(filled(shape, -width)) if not piece.is_empty]


def filled(shape: shapely.Geometry, width: float) -> shapely.Geometry:
    """The shape without the slits that are narrower than the width."""
    return shape.buffer(width / 2, join_style="mitre").buffer(-width / 2, join_style="mitre")


def runs_of(places: Floats, gap: float) -> Floats:
    """The (n, 2) starts and stops of the stretches in which places on a line are at most the gap apart."""
    ordered = np.sort(places)
    breaks = np.flatnonzero(np.diff(ordered) > gap)
    return np.column_stack([ordered[np.append(0, breaks + 1)], ordered[np.append(breaks, -1)]])


def overlap(runs: Floats, starts: Floats | float, stops: Floats | float) -> Floats:
    """The length that separate runs share with each stretch."""
    return (np.minimum.outer(stops, runs[:, 1]) - np.maximum.outer(starts, runs[:, 0])).clip(0).sum(axis=-1)
