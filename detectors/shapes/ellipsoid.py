"""The ellipsoid about `origin` with the radius `radius` along `side`, `depth` along `axis`, and `form` across both."""

import math

from ..compiled import formula, kernel
from ..samples import Sample, position, principal_axes, size
from ..solvers import regress, table
from ..vectors import TINY, Matrix, Vector, along, apply, combine, cross, dot, eigen, minus, times
from .shape import ELLIPSOID, Parameters, Shape, Slope

FREE = (1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 1.0)
_MOST_STRETCH = 25.0


@formula
def own_frame(shape: Shape) -> Matrix:
    return shape.side, cross(shape.axis, shape.side), shape.axis


@formula
def slope(shape: Shape, point: Vector) -> Slope:
    """The distance is that to the tangent plane where the ray from the centre meets it: close to true near by."""
    frame = own_frame(shape)
    x, y, z = apply(frame, minus(point, shape.origin))
    ball = x / shape.radius, y / shape.form, z / shape.depth
    gradient = ball[0] / shape.radius, ball[1] / shape.form, ball[2] / shape.depth
    level, inverse = math.sqrt(dot(ball, ball) + TINY), 1 / math.sqrt(dot(gradient, gradient) + TINY)
    by_radii = times((ball[0] * gradient[0], ball[1] * gradient[1], ball[2] * gradient[2]), -inverse / level)
    return level * (level - 1) * inverse, combine(frame, times(gradient, inverse)), by_radii


@formula
def is_rounded(shape: Shape) -> bool:
    """A very flat ellipsoid is two parallel planes, and a very long one a cylinder. NaN fails too."""
    least = min(shape.radius, shape.form, shape.depth)
    return least > 0 and shape.radius + shape.form + shape.depth < _MOST_STRETCH * least


@kernel
def estimate(sample: Sample) -> Shape:
    """The algebraic fit of a quadric whose trace is fixed. Its radii are NaN if that is no ellipsoid."""
    middle = principal_axes(sample)[0]
    terms = table(10, size(sample))
    for i in range(size(sample)):
        x, y, z = minus(position(sample, i), middle)
        terms[0, i], terms[1, i] = z * z - x * x, z * z - y * y
        terms[2, i], terms[3, i], terms[4, i] = -2 * x * y, -2 * x * z, -2 * y * z
        terms[5, i], terms[6, i], terms[7, i], terms[8, i], terms[9, i] = 2 * x, 2 * y, 2 * z, 1.0, z * z
    fit = regress(terms)
    form = (fit[0], fit[2], fit[3]), (fit[2], fit[1], fit[4]), (fit[3], fit[4], 1 - fit[0] - fit[1])
    frame = eigen(form)[0]
    weights = (
        dot(frame[0], apply(form, frame[0])),
        dot(frame[1], apply(form, frame[1])),
        dot(frame[2], apply(form, frame[2])),
    )
    pull = apply(frame, (fit[5], fit[6], fit[7]))
    center = pull[0] / weights[0], pull[1] / weights[1], pull[2] / weights[2]
    level = fit[8] + dot(center, pull)
    radius, across, depth = math.sqrt(level / weights[0]), math.sqrt(level / weights[1]), math.sqrt(level / weights[2])
    return ellipsoid(ELLIPSOID, along(middle, combine(frame, center), 1.0), frame, (radius, across, depth))


@formula
def ellipsoid(kind: int, origin: Vector, frame: Matrix, radii: Vector) -> Shape:
    return Shape(origin, frame[2], radii[0], radii[1], kind, frame[0], radii[2])


def parameters(shape: Shape) -> Parameters:
    return {"center": shape.origin, "axes": own_frame(shape), "radii": (shape.radius, shape.form, shape.depth)}
