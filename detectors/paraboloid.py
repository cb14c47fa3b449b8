"""A quadratic height field over a patch: what any smooth surface looks like from close by."""

import math

from .arrays import Floats
from .compiled import kernel
from .samples import Sample, position, size
from .solvers import floats, regress, table
from .vectors import Matrix, Vector, apply, minus, turned

TERMS = 6


@kernel
def fit_paraboloid(sample: Sample, center: Vector, frame: Matrix, weights: Floats) -> tuple[Matrix, Floats, float]:
    """The frame turned so that x curves most, each point's height above the fit, and the curvature along x."""
    terms = table(TERMS + 1, size(sample))
    for i in range(size(sample)):
        x, y, z = apply(frame, minus(position(sample, i), center))
        weight = weights[i]
        terms[0, i], terms[1, i], terms[2, i] = weight * x * x, weight * x * y, weight * y * y
        terms[3, i], terms[4, i], terms[5, i], terms[6, i] = weight * x, weight * y, weight, weight * z
    fit = regress(terms)
    xx, xy, yy, slope_x, slope_y, level = fit[0], fit[1], fit[2], fit[3], fit[4], fit[5]
    heights = floats(size(sample))
    for i in range(size(sample)):
        x, y, z = apply(frame, minus(position(sample, i), center))
        heights[i] = z - (xx * x * x + xy * x * y + yy * y * y + slope_x * x + slope_y * y + level)
    sign = math.copysign(1.0, xx + yy)
    curvature = xx + yy + sign * math.sqrt((xx - yy) ** 2 + xy * xy)
    return turned(frame, math.atan2(sign * xy, sign * (xx - yy)) / 2), heights, curvature
