"""Which kind of surface a sample lies on: fit every kind, then take the plainest that explains it."""

import math
from typing import NamedTuple

from .arrays import Floats
from .compiled import formula, kernel
from .fitting import refine
from .paraboloid import fit_paraboloid
from .samples import PRECISION, Sample, position, principal_axes, size, thinned
from .shapes import axes, cone, cylinder, plane, sphere, torus
from .shapes.kinds import normal, residuals
from .shapes.shape import CONE, CYLINDER, KIND_COUNT, PLANE, ROW_WIDTH, SPHERE, TORUS, Shape, load, store
from .solvers import filled, table
from .vectors import dot

# What a kind must gain, in squared sigmas, to be chosen over a plane. A narrow ring fits a sphere as well as a
# cylinder or a cone, and is seldom one, so the sphere costs more than its four parameters would suggest.
PRICES = (0.0, 40.0, 24.0, 36.0, 64.0)
PREFERENCE = (PLANE, CYLINDER, CONE, SPHERE, TORUS)
OUTLIER_SIGMAS = 3.5


class Rules(NamedTuple):
    """What the user allows, and how far the scan may be trusted."""

    kinds: int  # a bit for each allowed kind
    min_radius: float
    max_radius: float
    warp: float  # the scatter of whole surfaces, where 1 is the noise within a small patch
    least_scatter: float  # what rounding alone would give


@kernel
def allows(rules: Rules, shape: Shape) -> bool:
    if not rules.kinds >> shape.kind & 1:
        return False
    radius = shape.form if shape.kind == TORUS else shape.radius
    return shape.kind == PLANE or (shape.radius > 0 and rules.min_radius < radius <= rules.max_radius)


@kernel
def cost(values: Floats, sigma: float) -> float:
    """The sum of squared residuals in sigmas, with each outlier at a fixed price."""
    total = 0.0
    for i in range(len(values)):
        square = values[i] * values[i] / (sigma * sigma)
        total += square if square < OUTLIER_SIGMAS**2 else OUTLIER_SIGMAS**2
    return total


@kernel
def explains(plain: Shape, fitted: Shape, sample: Sample, scatter: float, price: float, rules: Rules) -> bool:
    """Whether `plain` can stand for a shape that was fitted to the sample with this scatter.

    Any number of points makes the slightest warp significant. So beyond its price, the fitted shape must earn its
    place by being deeper than the warp, or by turning the normals further than a warp does.
    """
    own, other = residuals(plain, sample), residuals(fitted, sample)
    sigma = max(scatter, rules.least_scatter)
    if cost(own, sigma) - cost(other, sigma) <= price:
        return True
    depth = min(rules.warp, 3 * sigma)
    sigma = max(sigma, depth)
    excess = (cost(own, sigma) - cost(other, sigma) - price) / size(sample) * (sigma / depth) ** 2
    warped = max(0.0, 1 - 1 / rules.warp**2)
    if excess <= 0.25 * warped:
        return True
    turn = 0.0
    for i in range(size(sample)):
        turn += 1 - dot(normal(plain, position(sample, i)), normal(fitted, position(sample, i))) ** 2
    return excess <= 1 + warped and math.sqrt(turn / size(sample)) <= math.radians(2 + 3 * warped)


@kernel
def _offer(shapes: Floats, misfits: Floats, shape: Shape, sample: Sample) -> None:
    """Keep the shape if it is the best of its kind so far."""
    values, misfit = residuals(shape, sample), 0.0
    for i in range(len(values)):
        misfit += math.sqrt(abs(values[i]))
    if misfit < misfits[shape.kind]:
        misfits[shape.kind] = misfit
        store(shapes, shape.kind, shape)


@kernel
def starts(sample: Sample, known: Shape) -> Floats:
    """A first guess for each kind, one a row. No one guess at the axis suits rings, strips and patches alike."""
    shapes, misfits = table(KIND_COUNT, ROW_WIDTH), filled(KIND_COUNT, math.inf)
    flat = plane.estimate(sample)
    for kind in range(KIND_COUNT):
        store(shapes, kind, Shape(flat.origin, flat.axis, 0.0, 0.0, kind))
    _offer(shapes, misfits, known, sample)
    _offer(shapes, misfits, sphere.estimate(sample), sample)
    center, spread, _ = principal_axes(sample)
    curvature = fit_paraboloid(sample, center, spread, filled(size(sample), 1.0))[0]
    directions = (*spread, curvature[0], curvature[1], axes.across_normals(sample), axes.met_by_normals(sample), known.axis)
    for direction in directions:
        _offer(shapes, misfits, cylinder.about(sample, axes.located(sample, direction, 0.0), direction), sample)
        for origin in (axes.located(sample, direction, 1.0), axes.located_by_normals(sample, direction)):
            _offer(shapes, misfits, cone.about(sample, origin, direction), sample)
            _offer(shapes, misfits, torus.about(sample, origin, direction), sample)
    return shapes


@kernel
def fit_kinds(sample: Sample, known: Shape, rules: Rules) -> tuple[Floats, Floats]:
    """The best shape of each kind, and its scatter, which is infinite where the rules allow none."""
    shapes, scatters = starts(thinned(sample, 48), known), filled(KIND_COUNT, math.inf)
    few = thinned(sample, 96)
    for kind in PREFERENCE:
        shape, scatter = refine(load(shapes, kind), few, 8)
        if kind in (CONE, TORUS):
            tube = load(shapes, CYLINDER)
            start = torus.bent(few, tube) if kind == TORUS else Shape(tube.origin, tube.axis, tube.radius, 0.0, kind)
            other, other_scatter = refine(start, few, 8)
            if not (allows(rules, shape) and scatter <= other_scatter) and allows(rules, other):
                shape, scatter = other, other_scatter
        if size(sample) > size(few):
            shape, scatter = refine(shape, sample, 5)
        store(shapes, kind, shape)
        if allows(rules, shape) and scatter < math.inf:
            scatters[kind] = scatter
    return shapes, scatters


@kernel
def choose(sample: Sample, known: Shape, rules: Rules) -> tuple[Shape, float, int]:
    """The shape, its scatter (infinite if no kind is allowed), and the runner-up's kind or -1."""
    shapes, scatters = fit_kinds(sample, known, rules)
    least = math.inf
    for kind in range(KIND_COUNT):
        least = min(least, scatters[kind])
    if least == math.inf:
        return known, least, -1
    sigma = max(least, rules.least_scatter)
    best, scores = 0, filled(KIND_COUNT, math.inf)
    for kind in range(KIND_COUNT):
        if scatters[kind] < math.inf:
            scores[kind] = cost(residuals(load(shapes, kind), sample), sigma) + PRICES[kind]
        best = kind if scores[kind] < scores[best] else best
    chosen = best
    for kind in PREFERENCE:
        price = PRICES[best] - PRICES[kind]
        if price > 0 and scatters[kind] < math.inf and explains(load(shapes, kind), load(shapes, best), sample, least, price, rules):
            chosen = kind
            break
    runner_up = -1
    for kind in range(KIND_COUNT):
        if kind != chosen and scores[kind] < scores[chosen] + 10 and (runner_up < 0 or scores[kind] < scores[runner_up]):
            runner_up = kind
    return load(shapes, chosen), scatters[chosen], runner_up
