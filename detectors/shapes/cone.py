"""The cone that has `radius` at `origin`, and widens by `form` for each unit along `axis`.

Unlike an apex and an angle, these pass smoothly through the cylinder.
"""

import math

from ..compiled import formula, kernel
from ..samples import Sample, position, size
from ..vectors import Vector, along
from .shape import CONE, Parameters, Profile, Shape, make, meridian

FREE = (1.0, 1.0, 0.0, 1.0, 1.0, 1.0, 1.0, 0.0, 0.0)


@formula
def profile(shape: Shape, reach: float, height: float) -> Profile:
    cosine = 1 / math.sqrt(1 + shape.form * shape.form)
    sine = shape.form * cosine
    distance = (reach - shape.radius) * cosine - height * sine
    return distance, cosine, -sine, -cosine, -(height + distance * sine) * cosine


@kernel
def about(sample: Sample, origin: Vector, axis: Vector) -> Shape:
    """The best cone on this axis: a line through the points' reaches and heights."""
    reach = height = reach_reach = reach_height = height_height = 0.0
    share = 1 / size(sample)
    for i in range(size(sample)):
        r, h, _ = meridian(origin, axis, position(sample, i))
        reach, height = reach + share * r, height + share * h
        reach_reach += share * r * r
        reach_height += share * r * h
        height_height += share * h * h
    angle = math.atan2(2 * (reach_height - reach * height), height_height - height**2 - reach_reach + reach**2) / 2
    return make(CONE, along(origin, axis, height), axis, reach, math.tan(angle))


def parameters(shape: Shape) -> Parameters:
    x, y, z = (start - step * shape.radius / shape.form for start, step in zip(shape.origin, shape.axis, strict=True))
    return {"apex": (x, y, z), "axis": shape.axis, "half_angle": math.atan(shape.form)}
