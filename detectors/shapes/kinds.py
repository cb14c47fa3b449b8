"""The one list of the kinds of surface, and the switch between them.

The switch tests a value that is fixed in any loop over points, so the compiler lifts it out and vectorises.
"""

import math

from ..arrays import Floats
from ..compiled import formula, kernel
from ..samples import PRECISION, Sample, position, size
from ..solvers import floats
from ..vectors import Vector, along, times
from . import cone, cylinder, plane, sphere, torus
from .shape import CONE, CYLINDER, PLANE, SPHERE, TORUS, Profile, Shape, meridian

MODULES = (plane, sphere, cylinder, cone, torus)  # in the order of `options.KINDS`, simplest first
FREE = tuple(module.FREE for module in MODULES)
FREEDOM = tuple(sum(free) for free in FREE)


@formula
def profile(shape: Shape, reach: float, height: float) -> Profile:
    if shape.kind == PLANE:
        return plane.profile(shape, reach, height)
    if shape.kind == SPHERE:
        return sphere.profile(shape, reach, height)
    if shape.kind == CYLINDER:
        return cylinder.profile(shape, reach, height)
    if shape.kind == CONE:
        return cone.profile(shape, reach, height)
    return torus.profile(shape, reach, height)


@formula
def distance(shape: Shape, point: Vector) -> float:
    """Signed: positive outside a curved shape, and on the side that a plane's normal points to."""
    reach, height, _ = meridian(shape.origin, shape.axis, point)
    return profile(shape, reach, height)[0]


@formula
def normal(shape: Shape, point: Vector) -> Vector:
    """The direction in which the distance grows."""
    reach, height, radial = meridian(shape.origin, shape.axis, point)
    _, by_reach, by_height, _, _ = profile(shape, reach, height)
    return along(times(radial, by_reach / reach), shape.axis, by_height)


@kernel
def residuals(shape: Shape, sample: Sample) -> Floats:
    """Signed distances, in units of the noise expected at each point."""
    values = floats(size(sample))
    for i in range(size(sample)):
        values[i] = distance(shape, position(sample, i)) * sample[PRECISION, i]
    return values


@formula
def tightest_radius(shape: Shape) -> float:
    """The radius that limits on radii apply to: a torus's tube, and a cone's at its origin."""
    return math.inf if shape.kind == PLANE else shape.form if shape.kind == TORUS else shape.radius


@formula
def is_proper(shape: Shape) -> bool:
    return shape.kind == PLANE or (shape.radius > 0 and tightest_radius(shape) > 0)
