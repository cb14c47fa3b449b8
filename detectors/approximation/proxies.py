"""How far a shape is from some elements, and the shape that is closest."""

import math
from collections.abc import Iterator, Sequence

import numpy as np

from ..arrays import Ints, unsigned
from ..candidates import fit_kinds
from ..compiled import formula, kernel, lean_kernel
from ..fitting import refine
from ..limits import Limits
from ..samples import PRECISION, ROWS, Sample, principal_axes, put, spread_index
from ..selection import PRICES
from ..shapes import axes, cylinder, plane
from ..shapes.ellipsoid import ellipsoid
from ..shapes.kinds import is_proper, slope
from ..shapes.shape import CONE, ELLIPSOID, PLANE, Shape, shape_in
from ..solvers import table
from ..vectors import TINY, cross, dot, minus, row
from .elements import NOISE_LIMIT, Elements
from .overshoot import overshoot

_MEASURED_POINTS, _FITTED_POINTS, _FEWEST_FITTED = 128, 96, 24
_PRICE_SHARE = 1 / 400  # of a kind's price: the share by which its error must be less than a plane's
_NOISE_SHARE = 0.1  # of the noise's variance: differences of error below this decide nothing
_OVERSHOOT = 0.25  # its weight beside the error: it is measured along the extent's border, where it is greatest
_FLATTEST = 0.15  # of an ellipsoid's longest radius: a disc is not a proper one
_LARGEST = 1e3  # a radius, slope or inverse slope beyond this is a plainer kind in disguise


@formula
def element_error(elements: Elements, shape: Shape, element: int, most: int) -> float:
    """The mean square of distance and of levered tilt, at about `most` points: L2 and L2,1 of Cohen-Steiner 2004."""
    first, last = elements.start[element], elements.start[element + 1]
    total, count = 0.0, 0
    for i in range(first, last, 1 if last - first <= most else (last - first - 1) // most + 1):
        point = row(elements.points, unsigned(i))
        away, direction = dot(minus(point, shape.origin), shape.axis), shape.axis
        if shape.kind != PLANE:  # most proxies are planes, which are spared the roots
            away, direction, _ = slope(shape, point)
        tilt = cross(direction, row(elements.normals, unsigned(i)))
        total, count = total + away * away + elements.levers[element] ** 2 * dot(tilt, tilt), count + 1
    return total / count


@lean_kernel
def measure(elements: Elements, shape: Shape, members: Ints) -> tuple[float, float]:
    """The members' mean error by weight, as it is and in variances of their noise."""
    count = min(len(members), _MEASURED_POINTS // 2)
    error = excess = weight = 0.0
    for i in range(count):
        element = members[spread_index(i, count, len(members))]
        own = elements.weights[element] * element_error(elements, shape, element, _MEASURED_POINTS // count + 1)
        error, excess = error + own, excess + own / elements.noise[element] ** 2
        weight += elements.weights[element]
    return error / (weight + TINY), excess / (weight + TINY)


@kernel
def draw(elements: Elements, members: Ints, most: int) -> Sample:
    """At most `most` points from all over the members."""
    total = 0
    for element in members:
        total += elements.start[element + 1] - elements.start[element]
    count = min(total, most)
    sample, place, passed = table(ROWS, count), 0, 0
    for i in range(count):
        wanted = spread_index(i, count, total)
        while wanted - passed >= elements.start[members[place] + 1] - elements.start[members[place]]:
            passed += elements.start[members[place] + 1] - elements.start[members[place]]
            place += 1
        point, precision = elements.start[members[place]] + wanted - passed, 1 / elements.noise[members[place]]
        put(sample, i, row(elements.points, point), row(elements.normals, point), precision, 0.5)
    return sample


def closest_shape(elements: Elements, parts: Sequence[Ints], known: Shape, limits: Limits) -> Shape:
    """The allowed shape for all the parts together. A richer kind must be clearly closer than a plainer one."""
    weights = [float(elements.weights[part].sum()) + TINY for part in parts]
    shares = [weight / sum(weights) for weight in weights]
    weighted = list(zip(parts, shares, strict=True))
    drawn = [draw(elements, part, max(round(share * _FITTED_POINTS), _FEWEST_FITTED)) for part, share in weighted]
    sample = np.concatenate(drawn, axis=1)
    floor = _NOISE_SHARE / sample[PRECISION, 0] ** 2

    def price(shape: Shape) -> float:
        error = excess = 0.0
        for part, share in weighted:
            own = measure(elements, shape, part)
            error, excess = error + share * own[0], max(excess, own[1])
        if shape.kind != PLANE:  # whatever is cut out of a true surface, it must still beat those that miss the points
            error += min(_OVERSHOOT * overshoot(shape, sample), 2 * error if excess <= NOISE_LIMIT else math.inf)
        return (error + floor) * (1 + _PRICE_SHARE * PRICES[shape.kind])

    allowed = [shape for shape in _fits(sample, known, limits) if limits.allow(shape) and _is_moderate(shape)]
    return min(allowed, key=price, default=known)


def _fits(sample: Sample, known: Shape, limits: Limits) -> Iterator[Shape]:
    yield known
    yield plane.estimate(sample)
    if limits.kinds != {PLANE}:
        rows, scatters = fit_kinds(sample, known)
        yield from (shape_in(rows, kind) for kind in limits.kinds - {PLANE} if scatters[kind] < math.inf)
        axis = axes.across_normals(sample)  # a few vertices lie on several cylinders, and their normals on one
        yield cylinder.about(sample, axes.located(sample, axis, 0.0), axis)
    if ELLIPSOID in limits.kinds and PLANE not in limits.kinds:  # where no quadric is one, that of inertia still is
        center, frame, (long, wide, thin) = principal_axes(sample)
        flattest = _FLATTEST * 2 * long
        inertial = ellipsoid(ELLIPSOID, center, frame, (2 * long, max(2 * wide, flattest), max(2 * thin, flattest)))
        yield from (inertial, refine(inertial, sample, 8)[0])


def _is_moderate(shape: Shape) -> bool:
    sizes = shape.radius, abs(shape.form), shape.depth, 1 / (abs(shape.form) + TINY) if shape.kind == CONE else 0.0
    return is_proper(shape) and max(sizes) < _LARGEST
