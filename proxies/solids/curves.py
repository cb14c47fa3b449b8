"""The curve through a run of points: a line or a circle if it is one."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from scipy.interpolate import CubicSpline

from ...detectors.arrays import Floats

Path = Callable[[Floats], Floats]

SMOOTH = ("circle", "spline")
_POINTS_ON_A_CIRCLE = 256


class Curve(NamedTuple):
    kind: str
    parameters: dict[str, Any]
    points: Floats


def line_through(points: Floats, tolerance: float) -> Curve | None:
    chord = points[-1] - points[0]
    length = np.linalg.norm(chord)
    if not length or np.linalg.norm(np.cross(points - points[0], chord), axis=1).max() > tolerance * length:
        return None
    return Curve("line", {}, points[[0, -1]])


def circle_through(points: Floats, tolerance: float) -> Curve | None:
    middle = points.mean(axis=0)
    axes = np.linalg.svd(points - middle, full_matrices=False)[2]
    x, y, height = axes @ (points - middle).T
    scale = np.abs(x).max()
    terms = np.column_stack([2 * x, 2 * y, np.full(len(x), scale)])
    a, b, c = np.linalg.lstsq(terms, x * x + y * y, rcond=None)[0]
    radius = math.sqrt(max(c * scale + a * a + b * b, 0))
    if not radius or np.hypot(np.hypot(x - a, y - b) - radius, height).max() > tolerance:
        return None
    angles = np.unwrap(np.arctan2(y - b, x - a))
    sweep = angles[-1] - angles[0]
    axis = math.copysign(1, sweep) * np.cross(axes[0], axes[1])
    parameters = {"center": (middle + a * axes[0] + b * axes[1]).tolist(), "axis": axis.tolist(), "radius": radius}
    arc = arc_points(parameters, points[0], abs(sweep))
    arc[[0, -1]] = points[[0, -1]]
    return Curve("circle", parameters, arc)


def arc_points(circle: dict[str, Any], start: Floats, sweep: float) -> Floats:
    """Evenly spaced, from the point of the circle that is nearest to `start`."""
    y = np.cross(circle["axis"], start - circle["center"])
    y *= circle["radius"] / np.linalg.norm(y)
    angles = np.linspace(0, sweep, 9 + int(_POINTS_ON_A_CIRCLE * sweep / math.tau))[:, None]
    return circle["center"] + np.cos(angles) * np.cross(y, circle["axis"]) + np.sin(angles) * y


def length_of(points: Floats) -> float:
    return float(np.linalg.norm(np.diff(points, axis=0), axis=1).sum())


def evenly(points: Floats, count: int) -> Floats:
    """So many points at even steps along a polyline."""
    lengths = np.append(0, np.linalg.norm(np.diff(points, axis=0), axis=1).cumsum())
    return _interpolated(np.linspace(0, lengths[-1], count), lengths, points)


def path_of(kind: str, points: Floats) -> Path:
    """From a fractional index into a curve's points to the point there."""
    indices = np.arange(len(points), dtype=float)
    if kind in SMOOTH:
        return CubicSpline(indices, points)
    return lambda places: _interpolated(places, indices, points)


def _interpolated(wanted: Floats, known: Floats, points: Floats) -> Floats:
    return np.column_stack([np.interp(wanted, known, column) for column in points.T])
