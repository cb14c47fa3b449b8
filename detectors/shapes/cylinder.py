"""The cylinder of `radius` about the line through `origin` along `axis`."""

from ..compiled import formula, kernel
from ..samples import Sample, position, size
from ..vectors import Vector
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


def parameters(shape: Shape) -> Parameters:
    return {"point": shape.origin, "axis": shape.axis, "radius": shape.radius}
