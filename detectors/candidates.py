"""The best shape of every kind for one sample."""

import math

from .arrays import Floats
from .compiled import kernel
from .fitting import misfit, refine
from .paraboloid import fit_paraboloid
from .samples import PRECISION, Sample, principal_axes, size, thinned
from .shapes import axes, cone, cylinder, ellipsoid, plane, sphere, torus
from .shapes.kinds import is_proper, residuals
from .shapes.shape import (
    CONE,
    CYLINDER,
    ELLIPSOID,
    KIND_COUNT,
    PLANE,
    ROW_WIDTH,
    SPHERE,
    TORUS,
    Shape,
    load,
    make,
    store,
)
from .solvers import filled, table

_START_POINTS, _TRIAL_POINTS = 48, 128


@kernel
def _offer(shapes: Floats, misfits: Floats, shape: Shape, sample: Sample) -> None:
    """Keep the guess if it is the best of its kind so far."""
    values, score = residuals(shape, sample), 0.0
    for i in range(len(values)):
        score += math.sqrt(abs(values[i]))
    if score < misfits[shape.kind]:
        misfits[shape.kind] = score
        store(shapes, shape.kind, shape)


@kernel
def _guesses(sample: Sample, known: Shape) -> Floats:
    """One row for each kind. No one guess at the axis suits rings, strips and patches alike, so it tries nine."""
    shapes, misfits = table(KIND_COUNT, ROW_WIDTH), filled(KIND_COUNT, math.inf)
    flat = plane.estimate(sample)
    for kind in range(KIND_COUNT):
        store(shapes, kind, make(kind, flat.origin, flat.axis, 0.0, 0.0))
    _offer(shapes, misfits, known, sample)
    _offer(shapes, misfits, sphere.estimate(sample), sample)
    center, spread, _ = principal_axes(sample)
    bends = fit_paraboloid(sample, center, spread, sample[PRECISION])[0]
    smooth = axes.with_fitted_normals(sample, center, spread)
    by_normals = axes.across_normals(sample), axes.met_by_normals(sample), axes.met_by_normals(smooth)
    for axis in (*spread, bends[0], bends[1], known.axis, *by_normals):
        _offer(shapes, misfits, cylinder.about(sample, axes.located(sample, axis, 0.0), axis), sample)
        normals = smooth if axis == by_normals[2] else sample
        for origin in (axes.located(sample, axis, 1.0), axes.located_by_normals(normals, axis)):
            _offer(shapes, misfits, cone.about(sample, origin, axis), sample)
            _offer(shapes, misfits, torus.about(sample, origin, axis), sample)
    return shapes


@kernel
def _try(shapes: Floats, scatters: Floats, start: Shape, sample: Sample, rounds: int) -> None:
    """Refine the start, and keep it if it is the best of its kind so far."""
    shape, scatter = refine(start, sample, rounds)
    held, sigma = load(shapes, shape.kind), min(scatter, scatters[shape.kind])
    if is_proper(shape) and scatter < math.inf:
        first = scatters[shape.kind] == math.inf
        if first or misfit(shape, sample, sigma) < misfit(held, sample, sigma):
            store(shapes, shape.kind, shape)
            scatters[shape.kind] = scatter


@kernel
def fit_kinds(sample: Sample, known: Shape) -> tuple[Floats, Floats]:
    """A row for each kind, and its scatter, which is infinite where no fit was found. `known` is a hint."""
    shapes, scatters = _guesses(thinned(sample, _START_POINTS), known), filled(KIND_COUNT, math.inf)
    few = thinned(sample, _TRIAL_POINTS)
    for kind in range(ELLIPSOID):
        _try(shapes, scatters, load(shapes, kind), few, 8)
    tube = load(shapes, CYLINDER)
    for start in (make(CONE, tube.origin, tube.axis, tube.radius, 0.0), torus.bent(few, tube)):
        _try(shapes, scatters, start, few, 8)
    if size(sample) > size(few):
        for kind in range(ELLIPSOID):
            scatters[kind] = math.inf
            _try(shapes, scatters, load(shapes, kind), sample, 5)
    if not scatters[CYLINDER] < 0.8 * scatters[PLANE]:
        _try(shapes, scatters, cylinder.osculating(sample), sample, 6)
    if known.kind != PLANE:  # a narrow ring fixes its axis long before its profile
        axis = principal_axes(sample)[1][2] if known.kind == SPHERE else known.axis
        _try(shapes, scatters, cone.about(sample, known.origin, axis), sample, 6)
        if known.kind != TORUS:
            _try(shapes, scatters, torus.about(sample, known.origin, axis), sample, 8)
    domed = min(scatters[SPHERE], scatters[TORUS]) < 0.9 * min(scatters[PLANE], scatters[CYLINDER], scatters[CONE])
    if domed or known.kind == ELLIPSOID:
        start = known if known.kind == ELLIPSOID else ellipsoid.estimate(sample)
        if is_proper(start):
            _try(shapes, scatters, start, sample, 8)
    return shapes, scatters
