"""The boxes that stand on the floor, taken one by one."""

from typing import NamedTuple

import numpy as np

from ...arrays import Flags, Floats
from .blocks import HEADING, offsets_of, sizes_of
from .edges import edges_of, open_sides
from .evidence import Claim, Evidence
from .judging import judged, worth_of
from .moves import Merit, climbed, distinct
from .polishing import polished

_SIZES = (0.12, 3.5)
_FARTHEST = 12.0
_USUAL = np.array([[0.7], [0.7], [0.75]])
_ODD = 4.0  # the cost of a size at e times the usual one
_OVERLAP = 0.06  # metres by which a box may reach into another, and the share of its distance through a wall
_HOPELESS = 0.03  # a confidence that does not recover when other boxes are taken


class Taken(NamedTuple):
    block: Floats
    confidence: float
    claim: Claim


def taken(block: Floats, confidence: float, evidence: Evidence) -> Taken:
    return Taken(block, confidence, evidence.claim(edges_of(block[None], evidence.view).ends, block))


def is_fair(blocks: Floats, others: list[Taken], room: Floats, evidence: Evidence) -> Flags:
    """Whether they are of a likely size, show two sides, and stand in the room and clear of the others."""
    sizes, turns = sizes_of(blocks), np.exp(1j * blocks[:, HEADING])
    middles, halves = _footprints(blocks)
    fair = ((sizes > _SIZES[0]) & (sizes < _SIZES[1])).all(axis=0) & (np.abs(middles) < _FARTHEST)
    fair &= open_sides(blocks, evidence.view).sum(axis=0) > 1
    places, reaches, walls = (
        np.array([middles.real, middles.imag]),
        _reaches(halves, turns),
        room[:4, None] * (1 + _OVERLAP),
    )
    fair &= ((places - reaches > walls[::2]) & (places + reaches < walls[1::2])).all(axis=0)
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


def oddness(blocks: Floats) -> Floats:
    return np.square(np.log(sizes_of(blocks) / _USUAL)).sum(axis=0)


def merit_of(evidence: Evidence, others: list[Taken], room: Floats, samples: int) -> Merit:
    def merit(blocks: Floats) -> Floats:
        fair, merits = is_fair(blocks, others, room, evidence), np.full(len(blocks), -np.inf)
        merits[fair] = worth_of(blocks[fair], evidence, samples) - _ODD * oddness(blocks[fair])
        return merits

    return merit


def candidates(seeds: Floats, left: Evidence, others: list[Taken], room: Floats) -> Floats:
    """A seed's heading is rough, so the fit comes between two climbs."""
    merit = merit_of(left, others, room, 12)
    found = polished(climbed(seeds, left.free, merit, (60, 36, 28)), left)
    found = climbed(found, left.free, merit, (24, 20))
    return polished(found[distinct(found, 0.08)], left)


def chosen(found: Floats, evidence: Evidence, boxes: list[Taken], room: Taken, least: float) -> list[Taken]:
    """The boxes, and those of the found ones that have more than the least confidence beside them."""
    while len(found := found[is_fair(found, boxes, room.block, evidence)]):
        worths, confidences = judged(found, evidence.without([one.claim for one in (room, *boxes)]), room.block)
        if confidences.max() <= least:
            break
        best = np.where(confidences > least, worths * confidences, -np.inf).argmax()
        boxes = [*boxes, taken(found[best], confidences[best], evidence)]
        found = found[confidences > _HOPELESS]
    return boxes
