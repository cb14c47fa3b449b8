"""The tube of radius `form` round the circle of `radius` about `origin` and `axis`."""

import math

from ..compiled import formula, kernel
from ..samples import Sample, centroid, position, size
from ..solvers import gram, regress, solve, table
from ..vectors import TINY, Vector, along, combine, cross, dot, frame_about, unit
from .shape import TORUS, Parameters, Profile, Shape, make, meridian

FREE = (1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 0.0, 0.0)


@formula
def profile(shape: Shape, reach: float, height: float) -> Profile:
    outward = reach - shape.radius
    length = math.sqrt(outward * outward + height * height + TINY)
    return length - shape.form, outward / length, height / length, -outward / length, -1.0


@kernel
def about(sample: Sample, origin: Vector, axis: Vector) -> Shape:
    """The best torus on this axis: a circle through the points' reaches and heights."""
    middle_reach, middle_height, _ = meridian(origin, axis, position(sample, 0))
    terms = table(4, size(sample))
    for i in range(size(sample)):
        reach, height, _ = meridian(origin, axis, position(sample, i))
        x, y = reach - middle_reach, height - middle_height
        terms[0, i], terms[1, i], terms[2, i], terms[3, i] = 2 * x, 2 * y, 1.0, x * x + y * y
    fit = regress(terms)
    tube = math.sqrt(abs(fit[2] + fit[0] * fit[0] + fit[1] * fit[1]))
    return make(TORUS, along(origin, axis, middle_height + fit[1]), axis, middle_reach + fit[0], tube)


@kernel
def bent(sample: Sample, cylinder: Shape) -> Shape:
    """The torus that a fitted cylinder becomes when its axis may be a parabola."""
    frame = frame_about(cylinder.axis)
    middle = along(cylinder.origin, cylinder.axis, meridian(cylinder.origin, cylinder.axis, centroid(sample))[1])
    terms = table(5, size(sample))
    for i in range(size(sample)):
        reach, height, radial = meridian(middle, cylinder.axis, position(sample, i))
        x, y, sag = dot(radial, frame[0]) / reach, dot(radial, frame[1]) / reach, height * height / 2
        terms[0, i], terms[1, i], terms[2, i], terms[3, i] = sag * x, sag * y, x, y
        terms[4, i] = reach - cylinder.radius
    fit = solve(gram(terms), 1e-4)
    bend = combine(frame, (fit[0], fit[1], 0.0))
    radius = 1 / math.sqrt(dot(bend, bend) + TINY)
    center = along(along(middle, combine(frame, (fit[2], fit[3], 0.0)), 1.0), unit(bend), radius)
    return make(TORUS, center, cross(cylinder.axis, unit(bend)), radius, cylinder.radius)


def parameters(shape: Shape) -> Parameters:
    return {"center": shape.origin, "axis": shape.axis, "major_radius": shape.radius, "minor_radius": shape.form}
