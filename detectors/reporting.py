"""From regions in working coordinates to the primitives that the user gets."""

import math

import numpy as np

from ..options import KINDS
from .arrays import Floats, Ints
from .cloud import Cloud
from .extents import Trimmed
from .fitting import BIWEIGHT_LIMIT, normal_equations
from .model import Extent
from .samples import Sample
from .shapes.kinds import FREE, MODULES, residuals
from .shapes.shape import CONE, CYLINDER, PLANE, STEP_SIZE, TORUS, Parameters, Shape, stepped
from .working import Placement


def placed(shape: Shape, placement: Placement) -> Shape:
    """The shape in the input's coordinates."""
    x, y, z = (center + placement.size * value for center, value in zip(placement[:3], shape.origin, strict=True))
    form = shape.form * (placement.size if shape.kind == TORUS else 1)
    return Shape((x, y, z), shape.axis, shape.radius * placement.size, form, shape.kind)


def parameters(shape: Shape, placement: Placement) -> dict:
    values = MODULES[shape.kind].parameters(placed(shape, placement))
    return {name: [float(x) for x in value] if isinstance(value, tuple) else float(value) for name, value in values.items()}


def extent(trimmed: Trimmed, placement: Placement) -> Extent:
    kind = trimmed.shape.kind
    u = placement.size if kind == PLANE else 1.0
    v = placement.size if kind in (PLANE, CYLINDER, CONE) else 1.0
    loops = [[[u * a, v * b] for a, b in loop] for loop in trimmed.loops]
    return Extent([float(x) for x in placed(trimmed.shape, placement).origin], [list(axis) for axis in trimmed.frame], loops)
