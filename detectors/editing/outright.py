"""The edits that need no points. Needs numpy only."""

import math
from dataclasses import replace

from ..model import Model, Primitive
from .revision import Revision


def delete(model: Model, places: list[int]) -> Model:
    """The model remembers them, so that a rerun does not bring them back."""
    revision = Revision(replace(model, deleted=model.deleted + [model.primitives[one].to_dict() for one in places]))
    for place in places:
        revision.remove(place)
    return revision.finished()


def extend(model: Model, places: list[int]) -> Model:
    primitives = [extended(one) if place in places else one for place, one in enumerate(model.primitives)]
    return replace(model, primitives=primitives, tree=None)


def extended(primitive: Primitive) -> Primitive:
    """A plane's bounding rectangle; a whole turn of a cylinder or cone; a whole sphere, ellipsoid or torus.

    A torus that is open both ways takes two steps. The first closes the direction that is nearer to being closed, so
    that a pipe's bend becomes a whole tube, and a fillet a whole ring.
    """
    (left, right), (bottom, top) = primitive.extent.bounds.tolist()
    turn, tube, closed = right - left, top - bottom, math.tau - 1e-9
    if primitive.kind == "torus" and (turn > closed or turn < tube < closed):
        top = bottom + math.tau
    elif primitive.kind != "plane":
        right = left + math.tau
    if primitive.kind in ("sphere", "ellipsoid"):
        bottom, top = -math.pi / 2, math.pi / 2
    loop = [[left, bottom], [right, bottom], [right, top], [left, top]]
    return replace(primitive, extent=replace(primitive.extent, loops=[loop]))
