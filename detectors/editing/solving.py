"""The shape of a patch: of a chosen or the best kind, in spite of a few wrong rows."""

import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ...errors import PrimitivaError
from ...options import KINDS
from ..arrays import Flags, Floats
from ..candidates import fit_kinds
from ..fitting import BIWEIGHT_LIMIT, misfit, normal_equations, refine
from ..meshes.finishing import is_sound
from ..samples import FLOOR, Sample, centroid, principal_axes, size, subset, thinned
from ..selection import NO_KIND, choose, turn_between
from ..shapes import ellipsoid, plane
from ..shapes.kinds import FREE, FREEDOM, is_proper, residuals
from ..shapes.shape import CONE, ELLIPSOID, KIND_COUNT, PLANE, Shape, shape_in, stepped
from .patches import MOST_FITTED, Patch

_JUDGED_ROWS, _CHOSEN_FROM = 2000, 768
_PARTS, _PART_SHARE = 5, 0.4
_WRONG_SIGMAS = 4.5
_MEDIAN_ERROR = 0.6745  # of Gaussian noise
_IN_LINE = 1e-5  # the spread across a line of points, over that along it
_LEAST_TURN, _LEAST_SLOPE = 0.05, 1e-5  # of the normals, in degrees; of a cone
_HELD_ROUNDS = 20


class Fit(NamedTuple):
    shape: Shape
    scatter: float
    runner_up: int = NO_KIND


def everything(patch: Patch) -> Flags:
    return np.ones(len(patch.rows), bool)


def fit_most(patch: Patch, kind: int | None) -> tuple[Fit, Flags]:
    """The shape that most of the rows lie on, and those that do."""
    fit = Fit(_consensus(patch, kind), 1.0)
    chosen = _on(patch, fit.shape)
    for _ in range(2):
        fit = _fitted(patch, chosen, kind, fit.shape, whole=False)
        chosen = _on(patch, fit.shape)
    if kind and _is_degenerate(patch, fit.shape, patch.sample(chosen, _CHOSEN_FROM)):
        raise no_fit(kind)
    return fit, chosen


def _is_degenerate(patch: Patch, shape: Shape, sample: Sample) -> bool:
    """Whether a curved shape is no better than a plane, or a cone has become a cylinder."""
    flat = plane.estimate(sample)
    is_flat = turn_between(flat, shape, sample) < _LEAST_TURN or best_start(patch, [shape, flat]) is flat
    return is_flat or (shape.kind == CONE and abs(shape.form) < _LEAST_SLOPE)


def fit_all(patch: Patch, kind: int | None) -> Fit:
    """The shape for all the rows. It leaves out a few strays, but follows no part at the cost of the rest."""
    fit, chosen = fit_most(patch, kind)
    return fit if patch.weights[chosen].sum() > 0.9 else _fitted(patch, everything(patch), kind, fit.shape, whole=True)


def best_start(patch: Patch, shapes: list[Shape]) -> Shape:
    """Logarithms reward a close fit to most rows above a loose one to all."""
    some = slice(None, None, len(patch.rows) // _JUDGED_ROWS + 1)
    costs = [np.log(np.hypot(patch.errors(shape, some), 2.0)) @ patch.weights[some] for shape in shapes]
    return shapes[int(np.nanargmin(costs))]


def _consensus(patch: Patch, kind: int | None) -> Shape:
    sample = patch.sample(everything(patch), _CHOSEN_FROM)
    widths = principal_axes(sample)[2]
    if not widths[1] > _IN_LINE * widths[0]:
        raise PrimitivaError("Cannot fit: these points lie on one line")
    starts = [shape for shape in patch.proposals() if kind in (None, shape.kind)]
    for part in _parts(sample):
        for shape in _shapes(part, plane.estimate(part), kind):
            starts += [shape, refine(shape, sample, 6)[0]]
    if not (starts := [shape for shape in starts if is_sound(shape)]):
        raise no_fit(kind)
    return best_start(patch, starts)


def _parts(sample: Sample) -> Iterator[Sample]:
    """The whole, and neighbourhoods in it, of which some will be free of wrong rows."""
    yield sample
    if size(sample) * _PART_SHARE >= 12:
        for seed in sample[:3, size(sample) // (2 * _PARTS) :: size(sample) // _PARTS].T:
            distances = np.linalg.norm(sample[:3].T - seed, axis=1)
            yield subset(sample, distances, float(np.quantile(distances, _PART_SHARE)))


def _shapes(sample: Sample, known: Shape, kind: int | None) -> list[Shape]:
    """The best shape of this kind, or of each kind that so many points fix."""
    if kind == PLANE:
        return [refine(known if known.kind == PLANE else plane.estimate(sample), sample, 8)[0]]
    if (
        kind == ELLIPSOID != known.kind
        and size(sample) >= FREEDOM[kind]
        and is_proper(it := ellipsoid.estimate(sample))
    ):
        known = it  # or it would be tried only where the sample is domed
    rows, scatters = fit_kinds(sample, known)
    kinds = range(KIND_COUNT) if kind is None else [kind]
    return [shape_in(rows, one) for one in kinds if scatters[one] < math.inf and FREEDOM[one] <= size(sample)]


def _on(patch: Patch, shape: Shape) -> Flags:
    errors, some = patch.errors(shape), slice(None, None, len(patch.rows) // _JUDGED_ROWS + 1)
    order = np.argsort(errors[some])
    shares = np.cumsum(patch.weights[some][order])
    median = errors[some][order[np.searchsorted(shares, shares[-1] / 2)]]
    return errors <= _WRONG_SIGMAS * max(median / _MEDIAN_ERROR, 1.5)


def _fitted(patch: Patch, chosen: Flags, kind: int | None, known: Shape, whole: bool) -> Fit:
    sample = patch.sample(chosen, MOST_FITTED)
    if whole:  # no residual is then large enough to be an outlier
        sample[FLOOR] = np.maximum(sample[FLOOR], np.quantile(np.abs(residuals(known, sample)), 0.95) / 2)
    few, runner_up = thinned(sample, _CHOSEN_FROM), NO_KIND
    if kind is None:
        shape, _, runner_up = choose(few, known, patch.warp)
        shape = shape if is_sound(shape) else plane.estimate(few)
    else:
        shape = best_start(patch, [known, *filter(is_sound, _shapes(few, known, kind))])
    if kind is None and shape.kind == known.kind and not whole:
        shape = best_start(patch, [known, shape])  # a few vertices lie on many shapes, and the faces on one
    return refitted(shape, sample)._replace(runner_up=runner_up)


def refitted(shape: Shape, sample: Sample) -> Fit:
    fitted, scatter = refine(shape, sample, 8)
    return Fit(fitted if is_sound(fitted) else shape, scatter)


def refitted_as(kind: int, known: Shape, sample: Sample) -> Fit | None:
    return next((refitted(shape, sample) for shape in _shapes(sample, known, kind) if is_sound(shape)), None)


def refitted_but_for(held: list[int], shape: Shape, sample: Sample) -> Fit:
    """Gauss-Newton that leaves these parts of a step at zero."""
    free, pivot = np.setdiff1d(np.flatnonzero(FREE[shape.kind]), held), centroid(sample)
    for _ in range(_HELD_ROUNDS if len(free) else 0):
        values = residuals(shape, sample)
        sigma = spread(values, sample)
        equations = normal_equations(shape, sample, pivot, values, BIWEIGHT_LIMIT * sigma)
        step = np.zeros(len(equations) - 1)
        step[free] = np.linalg.lstsq(equations[np.ix_(free, free)], equations[free, -1], rcond=None)[0]
        trial = stepped(shape, step, pivot)
        if not misfit(trial, sample, 3 * sigma) < misfit(shape, sample, 3 * sigma):
            break
        shape = trial
    return Fit(shape, spread(residuals(shape, sample), sample))


def spread(values: Floats, sample: Sample) -> float:
    """The scatter of a sample's residuals."""
    return max(float(np.median(np.abs(values))) / _MEDIAN_ERROR, float(sample[FLOOR].mean()))


def no_fit(kind: int | None) -> PrimitivaError:
    name = "surface" if kind is None else KINDS[kind]
    return PrimitivaError(f"No {name} fits here: there are too few points, or they do not curve as one does")
