"""The boxes that stand on the floor, taken one by one."""

from dataclasses import replace

import numpy as np

from ...arrays import Flags, Floats
from .blocks import TOP, axes_of, corners_of, rendered
from .edges import edges_of, open_sides, tallied
from .evidence import CELL, Evidence
from .judging import judged
from .moves import Merit, climbed, distinct
from .polishing import polished

_MISS = 0.7  # the cost of a pixel of edge that is not seen
_SIZES = (0.12, 3.5)
_FARTHEST = 12.0
_USUAL = np.array([0.7, 0.7, 0.75])
_ODD = 4.0  # the cost of a size at e times the usual one
_OVERLAP = 0.06  # by which a box may reach into another, or through a wall
_FINALISTS = 24
LEAST_CONFIDENCE = 0.5


def with_taken(evidence: Evidence, boxes: list[Floats], room: Floats | None = None) -> Evidence:
    """The boxes hide what is behind them, and they and the room account for their edges."""
    view, edges = evidence.view, [np.empty((0, 2, 2))]
    if room is not None:
        edges.append(edges_of(room[None], view, within=True).ends)
    if boxes:
        edges.append(edges_of(np.array(boxes), view).ends)
        cells = np.indices(-(-np.array(view.size) // CELL)).T * CELL + (CELL - 1) / 2
        evidence = replace(evidence, nearness=(1 / rendered(boxes, view.rays(cells))[0]).astype(np.float32))
    return evidence.claiming(np.concatenate(edges))


def sizes_of(blocks: Floats) -> Floats:
    return np.column_stack([blocks[:, 1] - blocks[:, 0], blocks[:, 3] - blocks[:, 2], blocks[:, TOP]])


def _is_fair(blocks: Floats, others: list[Floats], room: Floats, evidence: Evidence) -> Flags:
    """Whether they are of a likely size, show two sides, and stand in the room and clear of the others."""
    sizes = sizes_of(blocks)
    is_fair = ((sizes > _SIZES[0]) & (sizes < _SIZES[1])).all(axis=1) & (np.abs(blocks[:, :4]) < _FARTHEST).all(axis=1)
    is_fair &= open_sides(blocks, evidence.view).sum(axis=1) > 1
    blocks = blocks[is_fair]
    feet, axes = corners_of(blocks)[:, ::2, :2], axes_of(blocks)[:, :2, :2]
    limits = room[:4] * (1 + _OVERLAP)
    is_clear = ((feet > limits[::2]) & (feet < limits[1::2])).all(axis=(1, 2))
    for other in others:
        theirs = corners_of(other)[::2, :2] @ axes.transpose(0, 2, 1)
        is_clear &= _is_apart(feet @ axes_of(other)[:2, :2].T, other[None]) | _is_apart(theirs, blocks)
    is_fair[is_fair] = is_clear
    return is_fair


def _is_apart(feet: Floats, blocks: Floats) -> Flags:
    """Whether a side of each block has all four feet outside it. They are given in its axes."""
    before, behind = feet < blocks[:, None, 0:4:2] + _OVERLAP, feet > blocks[:, None, 1:4:2] - _OVERLAP
    return (before.all(axis=1) | behind.all(axis=1)).any(axis=1)


def merit_of(evidence: Evidence, others: list[Floats], room: Floats, samples: int) -> Merit:
    def merit(blocks: Floats) -> Floats:
        is_fair = _is_fair(blocks, others, room, evidence)
        seen, borne = tallied(blocks[is_fair], evidence, samples)
        odd = np.square(np.log(sizes_of(blocks[is_fair]) / _USUAL)).sum(axis=1)
        merits = np.full(len(blocks), -np.inf)
        merits[is_fair] = ((1 + _MISS) * borne - _MISS * seen).sum(axis=1) - _ODD * odd
        return merits

    return merit


def more_boxes(evidence: Evidence, seeds: Floats, boxes: list[Floats], room: Floats, limits: Floats) -> list[Floats]:
    """Those that are worth taking besides the `boxes`, within the walls of `limits`."""
    taken, left = [*boxes], with_taken(evidence, boxes, room)
    found = climbed(seeds, evidence.segments, merit_of(left, taken, limits, 12), (90, 50, 36, 30, _FINALISTS))
    found = polished(found[distinct(found, 0.08)], left)
    while len(found):
        found = found[_is_fair(found, taken, limits, left)]
        worths, confidences = judged(found, left, room)
        if not (is_likely := confidences > LEAST_CONFIDENCE).any():
            break
        taken.append(found[np.where(is_likely, worths, -np.inf).argmax()])
        left = with_taken(evidence, taken, room)
    return taken[len(boxes) :]
