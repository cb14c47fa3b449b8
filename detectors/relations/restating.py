"""From adjusted shapes back to primitives."""

from dataclasses import replace

import numpy as np

from ..arrays import Floats
from ..model import Extent, Primitive
from ..reporting import placed
from ..shapes.kinds import MODULES
from ..shapes.shape import shape_in
from ..working import Placement
from .fits import frames_of


def restated(primitives: list[Primitive], shapes: Floats, placement: Placement) -> list[Primitive]:
    """Each with the parameters of its new shape. Its extent moves with it."""
    changed = []
    for index, (primitive, frame) in enumerate(zip(primitives, frames_of(shapes).tolist(), strict=True)):
        shape = placed(shape_in(shapes, index), placement)
        parameters = {name: np.asarray(one).tolist() for name, one in MODULES[shape.kind].parameters(shape).items()}
        extent = Extent(list(shape.origin), frame, primitive.extent.loops)
        changed.append(replace(primitive, parameters=parameters, extent=extent))
    return changed
