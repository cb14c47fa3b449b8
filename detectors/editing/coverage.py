"""Which points a primitive covers, by its geometry alone."""

import math

import numpy as np
import shapely

from ..arrays import Flags, Floats
from ..model import Primitive
from ..shapes.surface import Surface

_MARGIN = 0.01  # of an extent's range


def covers(primitive: Primitive, corners: Floats) -> Flags:
    """For (n, k, 3) corners of points or faces: whether they lie on the surface, and their middle within the extent."""
    distances = Surface.of(primitive).slopes(corners.reshape(-1, 3))[0].reshape(corners.shape[:2])
    covered = np.abs(distances).max(axis=1) <= 1.5 * max(primitive.tolerance, primitive.max_error)
    extent = primitive.extent
    u, v = _coordinates(primitive, (corners[covered].mean(axis=1) - extent.origin) @ np.transpose(extent.axes))
    if primitive.kind == "plane":
        inside = np.zeros(len(u), bool)
        for loop in extent.loops:
            inside ^= shapely.contains_xy(shapely.Polygon(loop), u, v)
    else:
        across, along = extent.bounds
        inside = _within(u, across, math.tau) & _within(v, along, math.tau if primitive.kind == "torus" else math.inf)
    covered[covered] = inside
    return covered


def _coordinates(primitive: Primitive, local: Floats) -> tuple[Floats, Floats]:
    x, y, z = (local / primitive.parameters.get("radii", 1.0)).T
    if primitive.kind == "plane":
        return x, y
    if primitive.kind in ("cylinder", "cone"):
        return np.arctan2(y, x), z
    return np.arctan2(y, x), np.arctan2(z, np.hypot(x, y) - primitive.parameters.get("major_radius", 0.0))


def _within(values: Floats, bounds: Floats, period: float) -> Flags:
    low, high = bounds
    margin = _MARGIN * (high - low)
    return (values - low + margin) % period <= high - low + 2 * margin
