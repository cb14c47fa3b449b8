"""The layout that best explains a picture."""

import numpy as np
from numpy.typing import NDArray

from ...arrays import Floats, Singles
from ..view import View
from .blocks import FAR, Box, Layout
from .boxes import LEAST_CONFIDENCE, merit_of, more_boxes, with_taken
from .evidence import gathered
from .judging import judged
from .moves import climbed
from .polishing import polished
from .room import borne_sides, find_room
from .seeds import seeds_of

_OPEN = np.array([-FAR, FAR, -FAR, FAR, FAR, 0])
_ROUNDS = 3


def find_layout(picture: NDArray[np.uint8], view: View, segments: Floats, normals: Singles) -> Layout:
    """`view` stands at the height `EYE`. The `normals` are in the camera's axes, and as long as they are sure."""
    evidence = gathered(picture, view, segments, normals)
    seeds, room = seeds_of(evidence), _OPEN
    blocks = more_boxes(evidence, seeds, [], room, _OPEN)
    room = find_room(with_taken(evidence, blocks), blocks)
    for _ in range(_ROUNDS - 1):
        if not blocks or not (more := more_boxes(evidence, seeds, blocks, room, room)):
            break
        blocks += more
    boxes = []
    for number in reversed(range(len(blocks))):
        block = blocks.pop(number)
        left = with_taken(evidence, blocks)
        block = polished(climbed(block[None], evidence.segments, merit_of(left, blocks, _OPEN, 32), (1,) * 4), left)
        confidence = judged(block, left, room)[1]
        if len(block) and confidence[0] > LEAST_CONFIDENCE:
            blocks.insert(number, block[0])
            boxes.insert(0, Box(block[0], float(confidence[0])))
    left = with_taken(evidence, blocks)
    room = polished(room[None], left, within=True)[0]
    room[5] = 0
    return Layout(room, np.ones(6), boxes)
