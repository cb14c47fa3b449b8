"""The layout that best explains a picture."""

import numpy as np
from numpy.typing import NDArray

from ...arrays import Floats, Singles
from ..view import View
from .blocks import FAR, Box, Layout
from .boxes import Taken, candidates, chosen, merit_of, taken
from .edges import edges_of
from .evidence import Evidence, gathered
from .judging import judged
from .moves import climbed
from .polishing import polished
from .room import borne_sides, find_room
from .seeds import seeds_of

_OPEN = np.array([-FAR, FAR, -FAR, FAR, FAR, 0])
_SURE, _LIKELY = 0.9, 0.5
_MOST_ROUNDS = 3


def find_layout(picture: NDArray[np.uint8], view: View, segments: Floats, normals: Singles) -> Layout:
    """`view` stands at the height `EYE`. The `normals` are in the camera's axes, and as long as they are sure.

    Clear boxes come first, as they hide the room. The room then takes its lines away from doubtful ones.
    """
    evidence = gathered(picture, view, segments, normals)
    seeds = seeds_of(evidence)
    found = candidates(seeds, evidence, [], _OPEN)
    boxes = chosen(found, evidence, [], _claimed(_OPEN, evidence), _SURE)
    room = _room(evidence, boxes)
    for _ in range(_MOST_ROUNDS):
        count = len(boxes)
        if boxes:
            found = candidates(np.vstack([found, seeds]), _left(evidence, [room, *boxes]), boxes, _OPEN)
        boxes = chosen(found, evidence, boxes, room._replace(block=_OPEN), _LIKELY)
        if len(boxes) == count:
            break
        room = _room(evidence, boxes)
    boxes = _refitted(boxes, evidence, room)
    return Layout(room.block, np.ones(6), [Box(box.block, float(box.confidence)) for box in boxes])


def _left(evidence: Evidence, claimants: list[Taken]) -> Evidence:
    return evidence.without([one.claim for one in claimants])


def _claimed(room: Floats, evidence: Evidence) -> Taken:
    return Taken(room, 1.0, evidence.claim(edges_of(room[None], evidence.view, within=True).ends))


def _room(evidence: Evidence, boxes: list[Taken]) -> Taken:
    left = _left(evidence, boxes)
    room = polished(find_room(left, [box.block for box in boxes])[None], left, within=True)[0]
    return _claimed(np.append(room[:-1], 0), evidence)


def _refitted(boxes: list[Taken], evidence: Evidence, room: Taken) -> list[Taken]:
    """Each in the light of all the others."""
    boxes = [*boxes]
    for number in reversed(range(len(boxes))):
        block = boxes.pop(number).block[None]
        left = _left(evidence, boxes)
        block = polished(climbed(block, left.free, merit_of(left, boxes, _OPEN, 32), (1,) * 4), left)
        for confidence in judged(block, left, room.block)[1]:
            if confidence > _LIKELY:
                boxes.insert(number, taken(block[0], confidence, evidence))
    return boxes
