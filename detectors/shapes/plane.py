"""The plane through `origin` whose normal is `axis`."""

from ..compiled import formula, kernel
from ..samples import Sample, principal_axes
from .shape import PLANE, Parameters, Profile, Shape, make

FREE = (0.0, 0.0, 1.0, 1.0, 1.0, 0.0, 0.0, 0.0, 0.0)


@formula
def profile(shape: Shape, reach: float, height: float) -> Profile:
    return height, 0.0, 1.0, 0.0, 0.0


@kernel
def estimate(sample: Sample) -> Shape:
    center, frame, _ = principal_axes(sample)
    return make(PLANE, center, frame[2], 0.0, 0.0)


def parameters(shape: Shape) -> Parameters:
    return {"point": shape.origin, "normal": shape.axis}
