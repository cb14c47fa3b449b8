"""The sphere of `radius` about `origin`."""

import math

from ..compiled import formula, kernel
from ..samples import Sample, position, principal_axes, size
from ..solvers import regress, table
from ..vectors import along, dot, minus
from .shape import SPHERE, Parameters, Profile, Shape, make

FREE = (1.0, 1.0, 1.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0)


@formula
def profile(shape: Shape, reach: float, height: float) -> Profile:
    length = math.sqrt(reach * reach + height * height)
    return length - shape.radius, reach / length, height / length, -1.0, 0.0


@kernel
def estimate(sample: Sample) -> Shape:
    """The algebraic fit: |p|^2 is linear in p on a sphere."""
    middle, frame, _ = principal_axes(sample)
    terms = table(5, size(sample))
    for i in range(size(sample)):
        offset = minus(position(sample, i), middle)
        terms[0, i], terms[1, i], terms[2, i] = offset
        terms[3, i], terms[4, i] = 1.0, dot(offset, offset)
    fit = regress(terms)
    center = (fit[0] / 2, fit[1] / 2, fit[2] / 2)
    return make(SPHERE, along(middle, center, 1.0), frame[2], math.sqrt(abs(fit[3] + dot(center, center))), 0.0)


def parameters(shape: Shape) -> Parameters:
    return {"center": shape.origin, "radius": shape.radius}
