"""Walls too noisy, draped or curved to be detected as planes, found as lines of tall columns in plan."""

from collections.abc import Iterator

import numpy as np

from ...arrays import Flags, Floats
from .plan import PIXEL, pixels, runs_of

_STEP, _FEWEST_STEPS, _LOWEST_TOP = 0.2, 3, 1.4  # a column has points in so many steps of height, and reaches so high
_WIDTH, _SHORTEST, _GAP = 0.12, 0.7, 0.45
_ANGLES = np.radians(np.arange(0, 180, 3))


def rough_sheets(points: Floats, elevation: float, heading: float | None) -> Iterator[Flags]:
    """Which of the points each sheet takes, the longest first. Those square to the heading are preferred."""
    steps = ((points[:, 2] - elevation) / _STEP).clip(0, 31).astype(np.int64)
    column_of = np.unique(pixels(points), return_inverse=True)[1]
    occupied = np.zeros((column_of.max(initial=0) + 1, 32), bool)
    occupied[column_of, steps] = True
    is_tall = (occupied.sum(axis=1) >= _FEWEST_STEPS) & occupied[:, int(_LOWEST_TOP / _STEP) :].any(axis=1)
    counts = np.bincount(column_of, minlength=len(is_tall))
    sums = np.column_stack([np.bincount(column_of, points[:, axis], len(is_tall)) for axis in (0, 1)])
    left = np.flatnonzero(is_tall)
    while len(left) * PIXEL > _SHORTEST:
        taken, beside, angle = _longest_line(sums[left] / counts[left, None], np.sqrt(counts[left]), heading)
        heading = angle if heading is None else heading
        if taken.sum() * PIXEL < _SHORTEST:
            return
        yield np.isin(column_of, left[taken])
        left = left[~beside]


def _longest_line(places: Floats, weights: Floats, heading: float | None) -> tuple[Flags, Flags, float]:
    """The places in the fullest unbroken stretch of the strip with the most weight, those beside it too, and its angle."""
    normals = np.column_stack([np.cos(_ANGLES), np.sin(_ANGLES)])
    offsets = places @ normals.T
    bins = ((offsets - offsets.min(axis=0)) / _WIDTH).astype(np.intp) + 1  # the first is empty, to part the angles
    width = bins.max() + 2
    favour = np.ones(len(_ANGLES)) if heading is None else 1 + np.cos(2 * (_ANGLES - heading)) ** 16
    votes = np.bincount((bins + np.arange(len(normals)) * width).ravel(), np.outer(weights, favour).ravel())
    angle, first = divmod(int(np.argmax(np.convolve(votes, [1, 1])[1:])), width)
    in_strip = (bins[:, angle] == first) | (bins[:, angle] == first + 1)
    along = places @ [-normals[angle, 1], normals[angle, 0]]
    start, stop = max(runs_of(along[in_strip], _GAP), key=np.ptp)
    in_run = (along >= start) & (along <= stop)
    return in_strip & in_run, in_run & (np.abs(bins[:, angle] - first - 0.5) < 4), _ANGLES[angle]
