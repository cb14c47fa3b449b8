"""Carrying out the steps of a history."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from manifold3d import CrossSection, JoinType, Manifold

from ....detectors.arrays import Floats, Ints
from .steps import PER_TURN, Step, overlaps

_MOST_TRIANGLES, _FEWEST_PER_TURN = 16_000, 48


class Replay(NamedTuple):
    """The closed mesh that a history makes."""

    vertices: Floats  # (n, 3)
    triangles: Ints  # (m, 3), anticlockwise from outside
    volume: float

    @classmethod
    def of(cls, body: Manifold, center: Floats) -> "Replay":
        mesh = body.to_mesh64()
        return cls(mesh.vert_properties[:, :3] + center, np.array(mesh.tri_verts, np.int32), body.volume())


def body_of(steps: Sequence[Step], overlap: float, center: Floats) -> Manifold:
    """The result of the steps, with `center` moved to the origin, where the Booleans are most precise."""
    body, per_turn = Manifold(), _pieces_per_turn(steps)
    for step, swell in zip(steps, overlaps(steps, overlap), strict=True):
        placing = np.column_stack([step.sketch.axes.T, step.sketch.origin - center])
        tool = _swept(step, swell, per_turn).transform(placing)
        body = body + tool if step.operation == "add" else body - tool
    return body


def _pieces_per_turn(steps: Sequence[Step]) -> int:
    """Fewer where arcs are revolved: their triangles grow with its square, and Booleans on them are slow."""
    turned = [step for step in steps if step.kind == "revolve"]
    triangles = sum(sum(map(len, step.sketch.polygons(PER_TURN))) * step.amount / math.pi * PER_TURN for step in turned)
    share = math.sqrt(_MOST_TRIANGLES / max(triangles, _MOST_TRIANGLES))
    return max(8 * int(share * PER_TURN / 8), _FEWEST_PER_TURN)  # so that quarter turns divide alike


def _swept(step: Step, swell: float, per_turn: int) -> Manifold:
    section = CrossSection(step.sketch.polygons(per_turn))
    if section.is_empty():
        raise ValueError("a sketch encloses nothing; its outline must run anticlockwise")
    if swell:
        section = section.offset(swell, JoinType.Miter)
    if step.kind == "extrude":
        return section.extrude(step.amount + 2 * swell).translate((0, 0, -swell))
    extra = min(swell / section.bounds()[2], (math.tau - step.amount) / 2)
    turned = section.revolve(per_turn, math.degrees(step.amount + 2 * extra))
    return turned.rotate((0, 0, -math.degrees(extra))).rotate((-90, 0, 0))  # the library turns about z
