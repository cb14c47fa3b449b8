"""The error that rounding has put into coordinates.

It cannot be measured from close by: rounded depth makes terraces, each of them perfectly flat.
"""

import math

import numpy as np

from .arrays import Floats
from .noise import Probes
from .working import Placement

FINEST = 2e-7  # of the cloud's size: single precision, which most data has passed through
_STEP_TO_SIGMA = 1 / math.sqrt(12)
_FEWEST_LEVELS = 4
_WIDEST_STEP = 3.0  # in probe widths: levels farther apart are surfaces of their own
_TALLEST_STEP = 0.07  # of the cloud's size: so are stairs and shelves
_STEPS = np.sort(np.append(10.0 ** -np.arange(10), 2.0 ** -np.arange(1, 12)))[::-1]


@np.errstate(over="ignore", invalid="ignore")  # far strays
def rounding_noise(given: Floats, working: Floats, placement: Placement, probes: Probes, scanner: Floats) -> Floats:
    """The standard deviation that rounding causes at each probe. `given` are a few rows of the input."""
    widest = float(np.median(probes.widths)) * placement.size / 2
    steps = np.array([_step(column, widest) for column in given.T]) / placement.size
    if steps.min() > 0.1 * widest * 2 / placement.size:  # as coarse as the points themselves: a grid, not rounding
        steps[:] = 0
    across = np.where(probes.thin, np.linalg.norm(probes.normals * steps, axis=1), np.median(steps))
    lattice = np.maximum(_STEP_TO_SIGMA * across, FINEST * min(1.0, 600 * widest / placement.size))
    slack = 4 * min(max(steps.max(), 2 * FINEST), 2e-5)
    return np.maximum(lattice, _terrace_noise(working, probes, scanner, slack))


def _step(values: Floats, widest: float) -> float:
    """The step of one coordinate, from single precision or a fixed number of digits."""
    largest = np.quantile(np.abs(values), 0.9)
    single = float(np.spacing(np.float32(largest))) if (values.astype(np.float32) == values).all() else 0.0
    offsets = np.unique(values)
    if len(offsets) < 2 * _FEWEST_LEVELS:
        return single
    slack = 2 * max(single, 4 * np.spacing(largest))
    multiples = (offsets - offsets[len(offsets) // 2]) / _STEPS[:, None]
    fits = (np.abs(multiples - multiples.round()) * _STEPS[:, None] <= slack).mean(axis=1) > 0.9
    step = _STEPS[fits & (8 * slack < _STEPS)].max(initial=single)
    return float(step) if step <= widest else single


def _terrace_noise(points: Floats, probes: Probes, scanner: Floats, slack: float) -> Floats:
    """From rounded depth along one direction, or rounded range from the scanner. Zero if neither."""
    suspects = probes.thin & (probes.sigmas < 0.01 * probes.widths)
    if suspects.sum() < _FEWEST_LEVELS:
        return np.zeros(len(suspects))
    direction = _commonest(probes.normals[suspects])
    few = points[:: len(points) // 8000 + 1]
    rays = probes.centers - scanner
    ranges = np.linalg.norm(rays, axis=1)
    by_depth = _terraces(few @ direction, probes.centers @ direction, probes.normals @ direction, probes, slack)
    facing = np.einsum("ij,ij->i", probes.normals, rays) / np.maximum(ranges, FINEST)
    return np.maximum(by_depth, _terraces(np.linalg.norm(few - scanner, axis=1), ranges, facing, probes, slack))


def _commonest(normals: Floats) -> Floats:
    few = normals[:: len(normals) // 200 + 1]
    alike = few @ few.T
    same = np.abs(alike) > 1 - 1e-7
    best = same.sum(axis=1).argmax()
    total = np.median(few[same[best]] * np.sign(alike[best, same[best], None]), axis=0)
    return total / np.linalg.norm(total)


def _terraces(values: Floats, at_probes: Floats, facing: Floats, probes: Probes, slack: float) -> Floats:
    """The noise at each probe, if all values keep to evenly stepped levels, and some probes lie flat on them."""
    none = np.zeros(len(at_probes))
    ordered = np.sort(values)
    firsts = np.flatnonzero(np.diff(ordered, prepend=-np.inf) > slack)
    spans = ordered[np.append(firsts[1:], 0) - 1] - ordered[firsts]
    levels = ordered[firsts]
    if not _FEWEST_LEVELS <= len(levels) <= len(values) / 4 or spans.max() > 4 * slack:
        return none
    windows = np.lib.stride_tricks.sliding_window_view(np.pad(np.diff(levels), (2, 3), mode="reflect"), 5)
    level_of = np.minimum(np.searchsorted(levels, at_probes - slack), len(levels) - 1)
    steps = np.sort(windows, axis=1)[level_of, 1]
    flat = (
        probes.thin & (np.abs(facing) > 0.995) & (probes.sigmas < 0.05 * steps) & (steps < _WIDEST_STEP * probes.widths)
    )
    if len(np.unique(level_of[flat])) < _FEWEST_LEVELS - 1 or np.median(steps[flat]) > _TALLEST_STEP:
        return none
    return (
        _STEP_TO_SIGMA
        * np.minimum(steps, _WIDEST_STEP * probes.widths)
        * np.where(probes.thin, np.maximum(np.abs(facing), 0.4), 1)
    )
