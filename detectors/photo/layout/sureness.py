"""How much of a layout the picture bears out, and what was only assumed."""

import numpy as np

from ...arrays import Floats
from .blocks import Box, Layout, hits
from .boxes import Taken
from .edges import EVIDENT, IS_LOW, MEETING, tallied
from .evidence import Evidence

_FLOOR = 4


def appraised(room: Floats, boxes: list[Taken], evidence: Evidence) -> Layout:
    left = evidence.without([box.claim for box in boxes])
    return Layout(
        room,
        _confidences(room, left),
        [Box(box.block, box.confidence, _assumed(box, boxes, evidence)) for box in boxes],
        _guessed(room, left),
    )


def _confidences(room: Floats, evidence: Evidence) -> Floats:
    """For each side, the mean agreement of the normals on it."""
    is_open = evidence.is_open(evidence.grid)
    sides, agreements = hits(room[None], evidence.grid)[1][0, is_open], -evidence.agreements(room[None])[1][0, is_open]
    return np.bincount(sides, agreements.clip(0), 6) / np.bincount(sides, minlength=6).clip(1)


def _guessed(room: Floats, evidence: Evidence) -> list[int]:
    """Only the floor's distance is known. That of another side follows from a chain of evident edges to it."""
    evident = MEETING[tallied(room[None], evidence, 64, within=True).borne[:, 0] > EVIDENT]
    is_placed = np.arange(6) == _FLOOR
    for _ in range(5):
        is_placed[evident[is_placed[evident].any(axis=1)]] = True
    return np.flatnonzero(~is_placed).tolist()


def _assumed(box: Taken, boxes: list[Taken], evidence: Evidence) -> list[str]:
    """Its foot tells its distance, and with it its size. A side without an edge may lie farther out."""
    left = evidence.without([other.claim for other in boxes if other is not box])
    borne = tallied(box.block[None], left, 48).borne[:, 0]
    if borne[IS_LOW].sum() < EVIDENT:
        return ["center", "size"]
    return ["size"] * bool((np.bincount(MEETING.ravel(), borne.repeat(2)) < EVIDENT / 4).any())
