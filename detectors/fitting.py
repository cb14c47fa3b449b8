"""Robust least-squares refinement of a shape of any kind."""

import math

from .arrays import Floats
from .compiled import formula, kernel, lean_kernel
from .samples import FLOOR, PRECISION, Sample, centroid, position, size
from .shapes.kinds import FREE, FREEDOM, residuals, slope
from .shapes.shape import REVOLVED_STEP_SIZE, STEP_SIZE, Shape, slid, stepped
from .solvers import gram, robust_sigma, solve, table
from .vectors import TINY, Vector, apply, cross, dot, frame_about, minus, times

BIWEIGHT_LIMIT = 4.685  # in sigmas: 95% as efficient as least squares under Gaussian noise
OUTLIER_SIGMAS = 3.5
SETTLED = 0.1  # a step that gains less than this share of one point's variance ends the fit


@lean_kernel
def cost(values: Floats, sigma: float) -> float:
    """The sum of squared residuals in sigmas, with each outlier at a fixed price."""
    total = 0.0
    for i in range(len(values)):
        square = values[i] * values[i] / (sigma * sigma)
        total += square if square < OUTLIER_SIGMAS**2 else OUTLIER_SIGMAS**2
    return total


@kernel
def misfit(shape: Shape, sample: Sample, sigma: float) -> float:
    return cost(residuals(shape, sample), sigma)


@formula
def _closeness(residual: float, limit: float) -> float:
    """The square root of Tukey's weight."""
    return max(0.0, 1 - residual * residual / (limit * limit))


@lean_kernel
def _loss(values: Floats, limit: float) -> float:
    """Tukey's loss, scaled to match the sum of squares of small residuals in sigmas."""
    total = 0.0
    for i in range(len(values)):
        closeness = _closeness(values[i], limit)
        total += 1 - closeness * closeness * closeness
    return total * BIWEIGHT_LIMIT**2 / 3


@kernel
def normal_equations(shape: Shape, sample: Sample, pivot: Vector, values: Floats, limit: float) -> Floats:
    """The weighted Gauss-Newton equations for a step, given the shape's residuals."""
    frame, free = frame_about(shape.axis), FREE[shape.kind]
    last = STEP_SIZE if free[STEP_SIZE - 1] else REVOLVED_STEP_SIZE
    terms = table(last + 1, size(sample))
    if last == STEP_SIZE:
        _add_spin(shape, sample, values, limit, terms)
    for i in range(size(sample)):
        point, closeness = position(sample, i), _closeness(values[i], limit)
        _, direction, by_size = slope(shape, point)
        weight = closeness * sample[PRECISION, i]
        by_x, by_y, by_z = times(apply(frame, direction), weight)
        x, y, z = apply(frame, minus(point, pivot))
        terms[0, i], terms[1, i], terms[2, i] = -by_x * free[0], -by_y * free[1], -by_z * free[2]
        terms[3, i], terms[4, i] = (by_z * x - by_x * z) * free[3], (by_z * y - by_y * z) * free[4]
        terms[5, i], terms[6, i] = weight * by_size[0] * free[5], weight * by_size[1] * free[6]
        terms[last, i] = -closeness * values[i]
    return gram(terms)


@formula
def _add_spin(shape: Shape, sample: Sample, values: Floats, limit: float, terms: Floats) -> None:
    """The two terms that a surface of revolution lacks."""
    for i in range(size(sample)):
        point, weight = position(sample, i), _closeness(values[i], limit) * sample[PRECISION, i]
        _, direction, by_size = slope(shape, point)
        terms[7, i], terms[8, i] = (
            weight * by_size[2],
            -weight * dot(direction, cross(shape.axis, minus(point, shape.origin))),
        )


@kernel
def refine(shape: Shape, sample: Sample, rounds: int) -> tuple[Shape, float]:
    """Levenberg-Marquardt under Tukey's loss, whose scale follows the residuals down.

    Returns the shape and its scatter: the standard deviation of its residuals, where 1 is the expected noise.
    """
    pivot = centroid(sample)  # turning about a far centre would swing the surface off its points
    if not FREE[shape.kind][2]:
        shape = slid(shape, dot(minus(pivot, shape.origin), shape.axis))
    values = residuals(shape, sample)
    floor = 0.0
    for i in range(size(sample)):
        floor += sample[FLOOR, i] / size(sample)
    sigma = max(robust_sigma(values), floor)
    damping = 1e-7
    left = float(rounds)
    while left > 0:
        limit = BIWEIGHT_LIMIT * sigma + TINY
        equations, loss = normal_equations(shape, sample, pivot, values, limit), _loss(values, limit)
        gain = 0.0
        while damping < 10 and not gain > 0:
            trial = stepped(shape, solve(equations, damping), pivot)
            trial_values = residuals(trial, sample)
            gain = loss - _loss(trial_values, limit)
            if gain > 0:
                shape, values, damping = trial, trial_values, damping / 30
            elif gain > -SETTLED:
                break
            else:
                damping = max(damping * 30, 1e-6)
        if not gain > SETTLED:
            break
        before, sigma = sigma, max(robust_sigma(values), floor)
        left -= 0.25 if sigma < 0.9 * before else 1.0  # it is still on its way to a much closer fit
    spare = max(size(sample) - FREEDOM[shape.kind], 1.0)
    return shape, sigma * math.sqrt(size(sample) / spare)
