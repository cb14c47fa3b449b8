"""The layout that best explains a picture."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from ...arrays import Floats, Singles
from ..view import View
from .blocks import Layout, is_within, rendered
from .boxes import Taken, candidates, chosen, merit_of
from .edges import edges_of
from .evidence import Evidence, gathered
from .moves import climbed
from .polishing import polished
from .room import find_room
from .seeds import seeds_of
from .sureness import appraised

_SURE, _LIKELY = (0.85, 0.3), (0.3, 0.25)  # confidences, in a bare picture and in a busy one
_MOST_ROUNDS = 3
_FEWEST_CELLS = 8


def find_layout(picture: NDArray[np.uint8], view: View, segments: Floats, normals: Singles) -> Layout:
    """`view` stands at the height `EYE`. The `normals` are in the camera's axes, and as long as they are sure.

    Clear boxes come first, as they hide the room. The room then takes its lines away from doubtful ones.
    """
    evidence = gathered(picture, view, segments, normals)
    evidence = replace(evidence, room=_room(evidence, []).block)
    seeds = seeds_of(evidence)
    found = candidates(seeds, evidence, [])
    boxes = chosen(found, evidence, [], evidence.between(_SURE))
    for _ in range(_MOST_ROUNDS):
        room, count = _room(evidence, boxes), len(boxes)
        evidence = replace(evidence, room=room.block)
        if boxes:
            found = candidates(np.vstack([found, seeds]), _left(evidence, [room, *boxes]), boxes)
        boxes = chosen(found, evidence, boxes, evidence.between(_LIKELY), room)
        if len(boxes) == count:
            break
    boxes = _refitted(boxes, evidence)
    room = _room(evidence, boxes)
    return appraised(room.block, _shown(boxes, room.block, evidence), evidence)


def _left(evidence: Evidence, claimants: list[Taken]) -> Evidence:
    return evidence.without([one.claim for one in claimants])


def _room(evidence: Evidence, boxes: list[Taken]) -> Taken:
    left = _left(evidence, boxes)
    room = polished(find_room(left, [box.block for box in boxes])[None], left, within=True)[0]
    room = np.append(room[:-1], 0)
    return Taken(room, 1.0, evidence.claim(edges_of(room[None], evidence.view, within=True).ends))


def _refitted(boxes: list[Taken], evidence: Evidence) -> list[Taken]:
    """Each in the light of all the others."""
    for number in reversed(range(len(boxes))):
        block, others = boxes[number].block[None], boxes[:number] + boxes[number + 1 :]
        left = _left(evidence, others)
        block = polished(climbed(block, left.free, merit_of(left, others, 32), (1,) * 4), left)
        again = chosen(block, evidence, others, evidence.between(_LIKELY))[len(others) :]
        boxes = others[:number] + again + others[number:]
    return boxes


def _shown(boxes: list[Taken], room: Floats, evidence: Evidence) -> list[Taken]:
    """The last room or a later box may have left nothing of one in view."""
    boxes = [box for box in boxes if is_within(box.block, room)]
    owners = rendered([room, *(box.block for box in boxes)], evidence.cells)[1] // 6
    return [box for number, box in enumerate(boxes, 1) if np.count_nonzero(owners == number) >= _FEWEST_CELLS]
