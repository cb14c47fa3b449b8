"""Walls too noisy, draped or curved to be detected as planes, found as lines of tall columns in plan."""

from collections.abc import Iterator

import numpy as np

from ...arrays import Flags, Floats, Ints
from .plan import PIXEL, pixels, runs_of

_STEP, _FEWEST_STEPS, _LOWEST_TOP = 0.2, 3, 1.4  # a column has points in so many steps of height, and reaches so high
_WIDTH, _SHORTEST, _GAP = 0.12, 0.7, 0.45
_LEAST_SMOOTH = 0.3  # of a sheet's points, for a thin line among them
_ANGLES = np.radians(np.arange(0, 180, 3))


def rough_sheets(points: Floats, spots: Floats, elevation: float, heading: float | None, band: float) -> Iterator[Ints]:
    """The rows of each sheet, the longest first. Those square to the heading are preferred.

    A column must have far more points than are usual over the storey's `spots`, as outliers make tall ones everywhere.
    """
    steps = ((points[:, 2] - elevation) / _STEP).clip(0, 31).astype(np.int64)
    columns, column_of = np.unique(pixels(points), return_inverse=True)
    occupied = np.zeros((column_of.max(initial=0) + 1, 32), bool)
    occupied[column_of, steps] = True
    is_tall = (occupied.sum(axis=1) >= _FEWEST_STEPS) & occupied[:, int(_LOWEST_TOP / _STEP) :].any(axis=1)
    counts = np.bincount(column_of, minlength=len(is_tall))
    sums = np.column_stack([np.bincount(column_of, points[:, axis], len(is_tall)) for axis in (0, 1)])
    over_spots = counts[: len(columns)][np.isin(columns, pixels(spots))]
    strays = np.median(np.pad(over_spots, (0, len(spots) - len(over_spots))))
    left = np.flatnonzero(is_tall & (counts > 2 * strays + 3 * np.sqrt(strays)))
    while len(left) * PIXEL > _SHORTEST:
        taken, beside, angle = _longest_line(sums[left] / counts[left, None], np.sqrt(counts[left]), heading)
        heading = angle if heading is None else heading
        if taken.sum() * PIXEL < _SHORTEST:
            return
        near = np.flatnonzero(np.isin(column_of, left[beside]))
        smooth = [near[part] for part in _smooth_parts(points[near, :2], band)]
        yield from smooth or [np.flatnonzero(np.isin(column_of, left[taken]))]
        left = left[~beside]


def _smooth_parts(places: Floats, band: float) -> list[Ints]:
    """The rows of each thin line within a sheet, such as the two faces of a partition."""
    rng, left, parts = np.random.default_rng(0), np.arange(len(places)), []
    while len(left) > _LEAST_SMOOTH * len(places) / 2:
        few = places[rng.choice(left, 300)]
        normals = (few[:100] - few[100:200]) @ [[0, 1], [-1, 0]]
        normals /= np.linalg.norm(normals, axis=1, keepdims=True).clip(1e-9)
        offsets = (few[:100] * normals).sum(axis=1)
        best = np.argmax((np.abs(few @ normals.T - offsets) < band).sum(axis=0) * normals.any(axis=1))
        depths = np.abs(places[left] @ normals[best] - offsets[best])
        if np.mean(depths < band) < max(_LEAST_SMOOTH, 0.8 * np.mean(depths < 3 * band)):
            break
        parts.append(left[depths < 1.5 * band])
        left = left[depths >= 3 * band]
    return parts


def _longest_line(places: Floats, weights: Floats, heading: float | None) -> tuple[Flags, Flags, float]:
    """The places in the longest stretch of the heaviest strip, those beside it too, and its angle."""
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
