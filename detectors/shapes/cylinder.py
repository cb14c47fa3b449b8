"""The cylinder of `radius` about the line through `origin` along `axis`."""

from ..compiled import formula, kernel
from ..paraboloid import fit_paraboloid
from ..samples import PRECISION, Sample, position, principal_axes, size
from ..vectors import Vector, along
from .shape import CYLINDER, Parameters, Profile, Shape, make, meridian

FREE = (1.0, 1.0, 0.0, 1.0, 1.0, 1.0, 0.0, 0.0, 0.0)


@formula
def profile(shape: Shape, reach: float, height: float) -> Profile:
    return reach - shape.radius, 1.0, 0.0, -1.0, 0.0


@kernel
def about(sample: Sample, origin: Vector, axis: Vector) -> Shape:
    """The best cylinder on this axis."""
    total = 0.0
    for i in range(size(sample)):
        total += meridian(origin, axis, position(sample, i))[0]
    return make(CYLINDER, origin, axis, total / size(sample), 0.0)


@kernel
def osculating(sample: Sample) -> Shape:
    """From the sample's strongest curvature. A circle fit makes a shallow, noisy arc far too tight."""
    center, spread, _ = principal_axes(sample)
    frame, _, curvature = fit_paraboloid(sample, center, spread, sample[PRECISION])
    return about(sample, along(center, frame[2], 1 / curvature), frame[1])


def parameters(shape: Shape) -> Parameters:
    return {"point": shape.origin, "axis": shape.axis, "radius": shape.radius}
