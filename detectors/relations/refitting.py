"""Going back to the points: each primitive's own best fit, and a sharper one once its neighbours are known."""

from dataclasses import replace

import numpy as np

from ..arrays import Floats
from ..fitting import BIWEIGHT_LIMIT, misfit, normal_equations, refine
from ..limits import Limits
from ..model import Primitive
from ..samples import PRECISION, Sample
from ..shapes.kinds import FREEDOM, is_proper, residuals
from ..shapes.shape import CONE, CYLINDER, ELLIPSOID, PLANE, SPHERE, STEP_SIZE, TORUS, Shape, as_row, shape_in, slid
from ..shapes.surface import Surface
from . import contact
from .fits import AXIS, FORM_CHANGE, GROWTH, ORIGIN, SIDE, Fits, inverse_roots
from .measures import moved
from .witnesses import ROUNDING, Judge, sample_of

_FEWEST_POINTS = 60  # with fewer, no better fit is to be had
_MOST_REFINED, _MOST_POINTS = 10_000, 100_000
_CLEAR_GAIN = 50.0  # in one point's variance
_MARGIN = 10.0  # in scatters from another surface: labels there depend on the noise, and unseen chamfers lie there
_BORDER_WEIGHT = 0.15  # of a point's precision there
_LEAST_DOUBT = 0.005  # of the scatter
_MOST_STEP = 0.5  # of the scatter, as an RMS distance


def own_fits(fits: Fits, owned: list[Floats], limits: Limits) -> Floats:
    """The shapes; but refitted, where an edit or an earlier lock has clearly taken one off its points."""
    shapes = fits.shapes.copy()
    for index, points in enumerate(owned):
        shape = shape_in(shapes, index)
        if len(points) < FREEDOM[shape.kind] or shape.kind == ELLIPSOID:
            continue
        sample = sample_of(points, fits.placement, _MOST_REFINED)
        if np.count_nonzero(np.abs(residuals(shape, sample)) < ROUNDING) > FREEDOM[shape.kind] + sample.shape[1] / 10:
            continue  # a tessellation, whose other vertices lie on chords
        fitted, sigma = refine(shape, sample, 8)
        gain = misfit(shape, sample, sigma) - misfit(fitted, sample, sigma)
        is_allowed = is_proper(fitted) and limits.allow(fitted) and (shape.kind != CONE or fitted.form > 0)
        if is_allowed and gain > min(_CLEAR_GAIN, 4 * len(points)) and _is_closer(fitted, shape, sample):
            shapes[index] = _in_place_of(fitted, shapes[index])
    return shapes


def _is_closer(shape: Shape, other: Shape, sample: Sample) -> bool:
    return bool(np.linalg.norm(residuals(shape, sample)) < np.linalg.norm(residuals(other, sample)))


def _in_place_of(shape: Shape, old: Floats) -> Floats:
    """The row of a shape, with the frame that is nearest to the old one."""
    new = np.array(as_row(shape))
    if shape.kind in (CYLINDER, CONE):
        new = np.array(as_row(slid(shape, float((old[ORIGIN] - new[ORIGIN]) @ new[AXIS]))))
    side = old[SIDE] - new[AXIS] * (old[SIDE] @ new[AXIS])
    new[SIDE] = side / np.linalg.norm(side)
    return new


def sharpened(
    fits: Fits, settled: Floats, primitives: list[Primitive], owned: list[Floats], judge: Judge | None
) -> Fits:
    """Fits to all points of a scan, free of two biases that a primitive alone cannot escape.

    Near a border, noise decides which surface a point is given to. And noise along a curve takes points outside it.
    `settled` and `primitives` are the same shapes, and are already close to the truth.
    """
    surfaces, pairs = [Surface.of(one) for one in primitives], contact.neighbours(fits)
    pairs = np.vstack([pairs, pairs[:, ::-1]])
    shapes, roots, doubts = fits.shapes.copy(), fits.roots.copy(), fits.doubts.copy()
    for index, every in enumerate(owned):
        points, shape, scatter = (
            every[:: len(every) // _MOST_POINTS + 1],
            shape_in(settled, index),
            fits.scatters[index],
        )
        if len(points) < _FEWEST_POINTS or scatter < 10 * ROUNDING or shape.kind == ELLIPSOID:
            continue
        others = [surfaces[other] for other in pairs[pairs[:, 0] == index, 1]]
        weights = _weights(surfaces[index].projected(points), others, _MARGIN * scatter * fits.placement.size)
        step, root = _best_step(shape, sample_of(points, fits.placement, len(points)), weights, scatter)
        if np.linalg.norm(np.linalg.pinv(fits.roots[index]) @ step) * doubts[index] < _MOST_STEP * scatter:
            # What the stated errors hold beyond independent noise is warp, which more points do not average out.
            shared = max(fits.stated[index] ** 2 - 2.5 * scatter**2 / min(len(points), _MOST_REFINED), 0.0)
            count = np.square(weights).sum()
            doubts[index] = np.sqrt(scatter**2 / count + shared + (_LEAST_DOUBT * scatter) ** 2)
            shapes[index], roots[index] = moved(settled[index, None], step[None])[0], root * doubts[index] * count**0.5
    if judge:
        shapes = np.where(judge(shapes)[:, None], fits.shapes, shapes)
    return replace(fits, shapes=shapes, roots=roots, doubts=doubts)


def _weights(feet: Floats, others: list[Surface], margin: float) -> Floats:
    """Low near other surfaces. They go by a point's foot on its own, so that its noise has no say."""
    room = np.full(len(feet), np.inf)
    for other in others:
        np.minimum(room, np.abs(other.slopes(feet)[0]), out=room)
    return np.where(room >= min(margin, float(np.median(room.clip(max=margin)))), 1.0, _BORDER_WEIGHT)


def _best_step(shape: Shape, sample: Sample, weights: Floats, scatter: float) -> tuple[Floats, Floats]:
    """One step of Gauss-Newton, and the root of its covariance under noise of 1."""
    distances = residuals(shape, sample)
    sample[PRECISION] = weights
    equations = normal_equations(shape, sample, shape.origin, distances * weights, 2 * BIWEIGHT_LIMIT * scatter)
    padding = (0, STEP_SIZE + 1 - len(equations))
    root = inverse_roots(np.pad(equations[:-1, :-1], padding)[None], np.array([shape.kind]))[0]
    step = root @ root.T @ np.pad(equations[:-1, -1], padding)
    if shape.kind != PLANE:
        radius = shape.form if shape.kind == TORUS else shape.radius
        step[FORM_CHANGE if shape.kind == TORUS else GROWTH] -= scatter**2 / radius / (1 if shape.kind == SPHERE else 2)
    return step, root
