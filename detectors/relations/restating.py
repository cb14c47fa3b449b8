"""From adjusted shapes back to primitives."""

from dataclasses import replace

import numpy as np

from ..arrays import Floats
from ..inspection.distances import rms
from ..model import Extent, MergeTree, Primitive
from ..reporting import placed
from ..shapes.kinds import MODULES
from ..shapes.shape import CONE, shape_in
from ..shapes.surface import Surface
from ..working import Placement
from .fits import frames_of


def restated(primitives: list[Primitive], shapes: Floats, placement: Placement) -> list[Primitive]:
    """Each with the parameters of its new shape. Its extent moves with it."""
    changed = []
    for index, (primitive, frame) in enumerate(zip(primitives, frames_of(shapes).tolist(), strict=False)):
        shape, loops = placed(shape_in(shapes, index), placement), primitive.extent.loops
        parameters = {name: np.asarray(one).tolist() for name, one in MODULES[shape.kind].parameters(shape).items()}
        if shape.kind == CONE:  # which ends at its apex
            loops = [[[u, max(v, -shape.radius / shape.form)] for u, v in loop] for loop in loops]
        changed.append(replace(primitive, parameters=parameters, extent=Extent(list(shape.origin), frame, loops)))
    return changed


def distances_from(primitives: list[Primitive], owned: list[Floats]) -> list[Floats]:
    """The signed distances of each primitive's points from it."""
    return [Surface.of(one).slopes(points)[0] for one, points in zip(primitives, owned, strict=True)]


def with_errors(primitive: Primitive, distances: Floats) -> Primitive:
    if not len(distances):
        return primitive
    return replace(primitive, rms_error=rms(distances), max_error=float(np.abs(distances).max()))


def with_nodes(tree: MergeTree | None, primitives: list[Primitive]) -> MergeTree | None:
    """A tree that has these primitives in place of the nodes that they were."""
    changed = {(one.id, one.support): one for one in primitives}
    return tree and replace(tree, nodes=[changed.get((node.id, node.support), node) for node in tree.nodes])
