"""A first shape for a small patch, which may straddle an edge or hold both sides of a thin wall."""

import math

from .compiled import kernel
from .fitting import refine
from .samples import Sample, position, size, subset
from .selection import cost
from .shapes.kinds import residuals
from .shapes.shape import PLANE, Shape, make
from .solvers import robust_sigma
from .vectors import cross, minus, unit


@kernel
def consensus_plane(sample: Sample, sigma: float) -> tuple[Shape, float]:
    """The plane through three of the points that most of the others lie on, and the share that do."""
    count = size(sample)
    best, least = make(PLANE, position(sample, 0), (0.0, 0.0, 1.0), 0.0, 0.0), math.inf
    for trial in range(40):
        a = position(sample, trial * 7 % count)
        b = position(sample, (trial * 7 + 1 + trial * 11 % (count // 2)) % count)
        c = position(sample, (trial * 7 + count - 1 - trial * 5 % (count // 2 - 1)) % count)
        direction = cross(minus(b, a), minus(c, a))
        shape = make(PLANE, a, unit(direction), 0.0, 0.0)
        misfit = cost(residuals(shape, sample), sigma)
        if misfit < least and abs(shape.axis[0]) + abs(shape.axis[1]) + abs(shape.axis[2]) > 0.5:
            best, least = shape, misfit
    return best, least


@kernel
def inliers(shape: Shape, sample: Sample, band: float) -> Sample:
    values = residuals(shape, sample)
    for i in range(len(values)):
        values[i] = abs(values[i])
    return subset(sample, values, band)


@kernel
def one_sheet(shape: Shape, scatter: float, sample: Sample) -> tuple[Shape, float]:
    """A shape between the two sides of a thin wall moves onto one of them; any other comes back as it was."""
    values = residuals(shape, sample)
    total = 0.0
    for value in values:
        total += min(abs(value), 1.5 * scatter)
    if total < 0.85 * scatter * len(values):  # Gaussian noise gives 0.74, and two sheets 1
        return shape, scatter
    below = subset(sample, values, 0.0)
    if not 12 <= size(below) < size(sample):
        return shape, scatter
    sheet, sheet_scatter = refine(shape, below, 12)
    return (sheet, sheet_scatter) if sheet_scatter < 0.25 * scatter else (shape, scatter)
