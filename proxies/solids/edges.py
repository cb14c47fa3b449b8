"""The exact curve of each chain."""

import numpy as np
from scipy.ndimage import gaussian_filter1d

from ...detectors.arrays import Floats
from ...detectors.shapes.surface import Surface
from .contacts import Contact
from .curves import Curve, circle_through, evenly, length_of, line_through

_FEWEST_POINTS, _MOST_POINTS = 49, 400
_TRUE_CURVE = 0.05  # of the tolerance: how closely a line or a circle must follow both surfaces to be their edge
_SHARPEST_BEND = 0.5  # a cosine
_WIDEST_FACET = np.radians(35)


def curve_between(contact: Contact, rough: Floats, ends: Floats | None) -> Curve | None:
    """Where two surfaces meet near the rough points, from one end to the other or right round. None if they do not."""
    if ends is not None:
        closely = _TRUE_CURVE * contact.tolerance + 2 * contact.gaps(ends).max()
        near = _distances_to_line(rough, ends).max() < 2 * contact.reach
        if near and (ends[0] != ends[1]).any() and contact.gaps(np.linspace(ends[0], ends[1], 9)).max() <= closely:
            return Curve("line", {}, ends)
    count = int(np.clip(len(rough), _FEWEST_POINTS, _MOST_POINTS))
    starts = points = _smoothed(evenly(rough, count), contact.slack, ends is None)
    for _ in range(2):
        points, misses = contact.nearest(_pinned(evenly(points, count), ends))
    points = _pinned(points, ends)
    strayed = np.median(np.linalg.norm(points - starts, axis=1)) > 2 * contact.reach
    if misses.max() > contact.tolerance or strayed or length_of(points) < _TRUE_CURVE * contact.tolerance:
        return None
    # Where surfaces nearly touch, points wander along them. So a circle is judged by the surfaces, not by the points.
    closely = _TRUE_CURVE * contact.tolerance + 2 * max(misses.max(), contact.gaps(points[[0, -1]]).max())
    is_straight = _distances_to_line(points, points[[0, -1]]).max() < 1e-4 * length_of(points)
    circle = None if is_straight else circle_through(points, contact.slack / 2)
    if circle and contact.gaps(circle.points).max() <= closely and _is_smooth(circle.points, 0.999):
        return circle
    return _spline(points)


def open_border(surface: Surface, rough: Floats, ends: Floats | None, tolerance: float) -> Curve:
    """Where a face ends with nothing beyond it."""
    points = surface.projected(rough)
    if ends is not None:
        points[[0, -1]] = ends
    steps = np.diff(points, axis=0)
    is_round = len(points) > 4 and _cosines(steps).min() > np.cos(_WIDEST_FACET)
    circle = circle_through(points, tolerance) if is_round else None
    return line_through(points, tolerance) or circle or Curve("polyline", {}, points[_corners(points, tolerance)])


def _corners(points: Floats, tolerance: float) -> list[int]:
    """Douglas and Peucker's simplification."""
    kept, spans = {0, len(points) - 1}, [(0, len(points) - 1)]
    while spans:
        first, last = spans.pop()
        distances = _distances_to_line(points[first : last + 1], points[[first, last]])
        if distances.max() > tolerance and first < (farthest := first + int(distances.argmax())) < last:
            kept.add(farthest)
            spans += [(first, farthest), (farthest, last)]
    return sorted(kept)


def _distances_to_line(points: Floats, ends: Floats) -> Floats:
    chord, offsets = ends[1] - ends[0], points - ends[0]
    shares = (offsets @ chord / max(chord @ chord, np.finfo(float).tiny)).clip(0, 1)
    return np.linalg.norm(offsets - shares[:, None] * chord, axis=1)


def _smoothed(points: Floats, slack: float, closed: bool) -> Floats:
    """Without the zigzags, which would double back once they lie on the curve."""
    width = min(slack / max(length_of(points), slack), 1 / 30) * len(points)
    if not closed:
        return gaussian_filter1d(points, width, axis=0, mode="nearest")
    ring = gaussian_filter1d(points[:-1], width, axis=0, mode="wrap")
    return np.vstack([ring, ring[0]])


def _pinned(points: Floats, ends: Floats | None) -> Floats:
    """Bent evenly, so that they start and stop at the ends, or close."""
    moves = (points[[0, 0]] if ends is None else ends) - points[[0, -1]]
    return points + np.linspace(moves[0], moves[1], len(points))


def _spline(points: Floats) -> Curve | None:
    """Points bunch and double back where the surfaces come to touch. Fewer of them pass over that."""
    for count in (len(points), len(points) // 4, 5):
        if _is_smooth(fewer := points if count == len(points) else evenly(points, count), _SHARPEST_BEND):
            return Curve("spline", {}, fewer)
    return None


def _is_smooth(points: Floats, cosine: float) -> bool:
    return bool(_cosines(np.diff(points, axis=0)).min() > cosine)


def _cosines(steps: Floats) -> Floats:
    directions = steps / np.linalg.norm(steps, axis=1, keepdims=True).clip(np.finfo(float).tiny)
    return (directions[1:] * directions[:-1]).sum(axis=1)
