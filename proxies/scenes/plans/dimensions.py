"""The lengths of rooms' sides: outside the building where there is room, and else inside."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
import shapely

from ....detectors.arrays import Floats
from ....detectors.structure.elements import Room
from .crowding import BLOCKED, Crowd
from .marks import DIMENSION, SMALL, STAR, Dimension, Text, direction, left_of, readable, rectangles, width_of
from .symbols import scan_ends

_STRAIGHT = 0.005  # m; a corner this close to the line of its neighbours is none
_SHORTEST = 3.0  # mm of paper
_OUTSIDE, _INSIDE = (14, 20, 26), (5, 8, 12, 17)  # mm of paper from the side
_SHARES = (0.5, 0.35, 0.65, 0.2, 0.8)  # of the way along, for the text


class Side(NamedTuple):
    start: Floats
    end: Floats  # with the room on the left
    assumed: bool


def dimensions_of(
    rooms: Sequence[Room], floor: shapely.Geometry, texts: Crowd, lines: Crowd, mm: float
) -> Iterator[Dimension]:
    """`floor` is that of all rooms. `texts` is what text must keep off, and `lines` what lines must."""
    sides = [side for room in rooms for side in _sides(room) if math.dist(side.start, side.end) > _SHORTEST * mm]
    for side in sorted(sides, key=lambda side: math.dist(side.start, side.end)):  # short ones have less choice
        cost, best = _best(side, floor, texts, lines, mm)
        if cost < BLOCKED:
            texts.add([best.text.shape], BLOCKED)
            texts.add([best.shape], 10)
            lines.add([best.text.shape], BLOCKED)
            lines.add([best.shape], 0.3)
            yield best


def _sides(room: Room) -> Iterator[Side]:
    """Those with a wall. One that ends on an open side is only as long as the scan."""
    corners = room.outline[:, :2]
    before, after = np.roll(corners, 1, axis=0), np.roll(corners, -1, axis=0)
    bent = shapely.distance(shapely.points(corners), shapely.linestrings(np.stack([before, after], 1))) > _STRAIGHT
    is_open = np.isin(np.arange(len(corners)), room.open_sides)
    kept = np.flatnonzero(bent | (is_open != np.roll(is_open, 1)))
    ends = scan_ends(room)
    for first, last in zip(kept, np.roll(kept, -1), strict=True):
        cut_short = ends[first - 1] or ends[last]
        if not is_open[first]:
            yield Side(corners[first], corners[last], bool(cut_short or {"outline", "sides"} & {*room.assumed}))


def _best(side: Side, floor: shapely.Geometry, texts: Crowd, lines: Crowd, mm: float) -> tuple[float, Dimension]:
    angle = readable(side.end - side.start)
    along, left = direction(angle), left_of(direction(angle))
    inward = 1 if (side.end - side.start) @ along > 0 else -1
    start, end = (side.start, side.end)[::inward]
    offsets = np.array([*np.negative(_OUTSIDE), *_INSIDE]) * inward * mm
    inset = np.array([start + along * mm, end - along * mm])  # clear of the walls at its ends
    ends = inset + offsets[:, None, None] * left
    rules = shapely.linestrings(ends)
    behind = shapely.polygons([[*(inset - inward * left * mm), *rule[::-1]] for rule in ends])
    astray = (offsets * inward < 0) & shapely.intersects(floor, behind)
    rule_costs = lines.costs(rules) + BLOCKED * astray + 0.2 * np.arange(len(offsets))
    words = f"{math.dist(start, end):.2f}{STAR * side.assumed}"
    size = SMALL * mm
    places = start + np.outer(_SHARES, end - start) + (offsets[:, None, None] + 0.75 * size) * left
    costs = texts.costs(rectangles(places.reshape(-1, 2), width_of(words) * size, size, angle)).reshape(
        len(offsets), -1
    )
    costs += rule_costs[:, None] + np.abs(np.subtract(_SHARES, 0.5))
    row, share = np.unravel_index(costs.argmin(), costs.shape)
    text = Text(DIMENSION, words, places[row, share], size, angle)
    return costs.min(), Dimension(start, end, float(offsets[row]), text)
