"""The boxes that stand on the floor, taken one by one."""

from typing import NamedTuple

import numpy as np

from ...arrays import Flags, Floats
from .blocks import HEADING, offsets_of, sizes_of
from .edges import edges_of, open_sides
from .evidence import Claim, Evidence
from .judging import judged
from .moves import Merit, climbed, distinct
from .polishing import polished
from .worth import traces_of, worth_of

_SIZES = (0.12, 3.5)
_FARTHEST = 12.0
_USUAL, _SPREADS = np.array([[0.6], [1.0], [0.8]]), np.array([[1], [2], [1.5]])  # of its depth, length and height
_ODD = (4, 100)  # the cost of a depth at e times the usual one, in a bare picture and in a busy one
_OVERLAP = 0.06  # metres by which a box may reach into another
_CAUTION = 3  # the power of the confidence beside the worth, so that sure boxes are taken first
_HOPELESS = 0.03  # a confidence that does not recover when other boxes are taken


class Taken(NamedTuple):
    block: Floats
    confidence: float
    claim: Claim


def is_fair(blocks: Floats, others: list[Taken], evidence: Evidence) -> Flags:
    """Whether they are of a likely size, show a side, and stand clear of the others."""
    sizes, turns = sizes_of(blocks), np.exp(1j * blocks[:, HEADING])
    middles, halves = _footprints(blocks)
    fair = ((sizes > _SIZES[0]) & (sizes < _SIZES[1])).all(axis=0) & (np.abs(middles) < _FARTHEST)
    fair &= open_sides(blocks, evidence.view).any(axis=0)
    for other in others:
        (middle, half), turn = _footprints(other.block[None]), np.exp(1j * other.block[HEADING])
        fair &= _is_apart((middles - middle) / turn, half + _reaches(halves, turns / turn)) | _is_apart(
            (middles - middle) / turns, halves + _reaches(half, turns / turn)
        )
    return fair


def _footprints(blocks: Floats) -> tuple[Floats, Floats]:
    """Their middles in the world, as complex numbers, and (2, n) half sizes."""
    halves = sizes_of(blocks)[:2] / 2
    x, y = offsets_of(blocks)[:4:2] + halves
    return (x + 1j * y) * np.exp(1j * blocks[:, HEADING]), halves


def _reaches(halves: Floats, turns: Floats) -> Floats:
    """How far turned rectangles reach along x and y."""
    return np.abs(turns.real) * halves + np.abs(turns.imag) * halves[::-1]


def _is_apart(offsets: Floats, reaches: Floats) -> Flags:
    return (np.abs([offsets.real, offsets.imag]) > reaches - _OVERLAP).any(axis=0)


def _oddness(blocks: Floats) -> Floats:
    sizes = sizes_of(blocks)
    sizes[:2].sort(axis=0)
    return np.square(np.log(sizes / _USUAL) / _SPREADS).sum(axis=0)


def merit_of(evidence: Evidence, others: list[Taken], samples: int) -> Merit:
    def merit(blocks: Floats) -> Floats:
        fair, merits = is_fair(blocks, others, evidence), np.full(len(blocks), -np.inf)
        blocks = blocks[fair]
        worths = worth_of(blocks, evidence, traces_of(blocks, evidence, samples))
        merits[fair] = worths - evidence.between(_ODD) * _oddness(blocks)
        return merits

    return merit


def candidates(seeds: Floats, left: Evidence, others: list[Taken]) -> Floats:
    """A seed's heading is rough, so the fit comes between two climbs."""
    merit = merit_of(left, others, 12)
    found = polished(climbed(seeds, left.free, merit, (60, 36, 28)), left)
    found = climbed(found, left.free, merit, (24, 20))
    return polished(found[distinct(found, 0.08)], left)


def chosen(found: Floats, evidence: Evidence, boxes: list[Taken], least: float, *room: Taken) -> list[Taken]:
    """The boxes, and those of the found ones that have more than the least confidence beside them and any room."""
    while len(found := found[is_fair(found, boxes, evidence)]):
        worths, confidences = judged(found, evidence.without([one.claim for one in (*room, *boxes)]))
        if confidences.max() <= least:
            break
        best = np.where(confidences > least, worths * confidences**_CAUTION, -np.inf).argmax()
        claim = evidence.claim(edges_of(found[best, None], evidence.view).ends, found[best])
        boxes = [*boxes, Taken(found[best], float(confidences[best]), claim)]
        found = found[confidences > _HOPELESS]
    return boxes
