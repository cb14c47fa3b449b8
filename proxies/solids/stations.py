"""The vertices along an edge: one wherever it crosses a line of its faces' grids, and enough to follow its bends."""

import math

import numpy as np

from ...detectors.arrays import Floats
from .curves import SMOOTH, Path, path_of
from .grids import Grid, Ruler

_SAMPLES_IN_A_STRAIGHT = 8
_REFINEMENTS = 3


def stations_along(kind: str, points: Floats, grids: tuple[Grid, ...], step: float) -> tuple[Floats, Floats]:
    """Fractional indices into an edge's points, rising, with its ends and a polyline's corners. Also their points."""
    path, last, is_smooth = path_of(kind, points), len(points) - 1, kind in SMOOTH
    stations = np.array([0.0, last]) if is_smooth else np.arange(last + 1.0)
    samples = np.arange(last + 1.0) if is_smooth else np.linspace(0, last, last * _SAMPLES_IN_A_STRAIGHT + 1)
    for grid in grids:
        for axis in range(len(grid.rulers[: 1 if grid.chart.is_straight else 2])):
            stations = np.union1d(stations, _crossings(path, grid, axis, np.union1d(samples, stations), stations))
    stations = np.union1d(stations, _bends(points, stations, step)) if is_smooth else stations
    return stations, path(stations)


def _crossings(path: Path, grid: Grid, axis: int, samples: Floats, stations: Floats) -> Floats:
    """Where the edge passes from one side of a line to the other, with no station on that line."""
    ruler = grid.rulers[axis]
    values = grid.chart.flattened(path(samples))[:, axis]
    samples, values = samples[np.isfinite(values)], values[np.isfinite(values)]
    if len(values) < 2:
        return np.empty(0)
    values = np.unwrap(values) if ruler.wraps else values
    places = ruler.places(values)
    brackets = []
    for line in range(math.floor(places.min()) + 1, math.ceil(places.max())):
        off = np.flatnonzero(places != line)
        for change in np.flatnonzero(np.diff(places[off] > line)).tolist():
            before, after = off[change], off[change + 1]
            if np.searchsorted(stations, samples[before], "right") == np.searchsorted(stations, samples[after]):
                brackets.append((before, after, line))
    if not brackets:
        return np.empty(0)
    before, after, lines = np.array(brackets).T
    wanted = _values(ruler, lines)
    low, high, at_low, at_high = samples[before], samples[after], values[before] - wanted, values[after] - wanted
    for _ in range(_REFINEMENTS):
        middle = low + (high - low) * at_low / (at_low - at_high)
        miss = (grid.chart.flattened(path(middle))[:, axis] - wanted + math.pi) % math.tau - math.pi
        lower = (miss > 0) == (at_low > 0)
        low, at_low = np.where(lower, middle, low), np.where(lower, miss, at_low)
        high, at_high = np.where(lower, high, middle), np.where(lower, at_high, miss)
    return middle[np.isfinite(middle)]  # the tip of a cone has no angle


def _values(ruler: Ruler, lines: np.ndarray) -> Floats:
    turns, within = np.divmod(lines, ruler.count) if ruler.wraps else (0, lines)
    return ruler.lines[within] + turns * math.tau


def _bends(points: Floats, stations: Floats, step: float) -> Floats:
    """More stations, where the edge turns by well over a step between two."""
    directions = np.gradient(points, axis=0)
    directions /= np.linalg.norm(directions, axis=1, keepdims=True).clip(np.finfo(float).tiny)
    turned = np.append(0, np.linalg.norm(np.diff(directions, axis=0), axis=1).cumsum())
    indices = np.arange(len(points))
    reached = np.interp(stations, indices, turned)
    pieces = np.round(np.diff(reached) / step).astype(int)
    extra = [np.linspace(reached[i], reached[i + 1], pieces[i], False)[1:] for i in np.flatnonzero(pieces > 1)]
    return np.interp(np.concatenate([[], *extra]), turned, indices)
