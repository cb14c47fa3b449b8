"""The one list of the kinds of surface, and the switch between them.

The switch tests a value that is fixed in any loop over points, so the compiler lifts it out and vectorises.
"""

import math

from ..arrays import Floats
from ..compiled import formula, kernel
from ..samples import PRECISION, Sample, position, size
from ..solvers import floats
from ..vectors import Vector, along, times
from . import cone, cylinder, ellipsoid, plane, sphere, torus
from .shape import CONE, CYLINDER, ELLIPSOID, PLANE, SPHERE, TORUS, Profile, Shape, Slope, meridian

MODULES = (plane, sphere, cylinder, cone, torus, ellipsoid)  # in the order of `options.KINDS`, simplest first
FREE = tuple(module.FREE for module in MODULES)
FREEDOM = tuple(sum(free) for free in FREE)


@formula
def _profile(shape: Shape, reach: float, height: float) -> Profile:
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
def slope(shape: Shape, point: Vector) -> Slope:
    """The signed distance and its derivatives. Whatever a caller leaves unused is compiled away."""
    if shape.kind == ELLIPSOID:
        return ellipsoid.slope(shape, point)
    reach, height, radial = meridian(shape.origin, shape.axis, point)
    away, by_reach, by_height, by_radius, by_form = _profile(shape, reach, height)
    return away, along(times(radial, by_reach / reach), shape.axis, by_height), (by_radius, by_form, 0.0)


@formula
def distance(shape: Shape, point: Vector) -> float:
    """Signed: positive outside a curved shape, and on the side that a plane's normal points to."""
    return slope(shape, point)[0]


@formula
def normal(shape: Shape, point: Vector) -> Vector:
    """The direction in which the distance grows."""
    return slope(shape, point)[1]


@kernel
def residuals(shape: Shape, sample: Sample) -> Floats:
    """Signed distances, in units of the noise expected at each point."""
    values = floats(size(sample))
    for i in range(size(sample)):
        values[i] = distance(shape, position(sample, i)) * sample[PRECISION, i]
    return values


@formula
def tightest_radius(shape: Shape) -> float:
    """The radius that limits on radii apply to: a torus's tube, a cone's at its origin, an ellipsoid's least."""
    if shape.kind == ELLIPSOID:
        return min(shape.radius, shape.form, shape.depth)
    return math.inf if shape.kind == PLANE else shape.form if shape.kind == TORUS else shape.radius


@formula
def is_proper(shape: Shape) -> bool:
    if shape.kind == ELLIPSOID:
        return ellipsoid.is_rounded(shape)
    if shape.kind == CONE and shape.form == 0:
        return False  # it has no apex
    return shape.kind == PLANE or (shape.radius > 0 and tightest_radius(shape) > 0)
