"""The places where line segments meet, named as in Roberts' blocks world."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from ..arrays import Floats
from .lines import cross, lengths_of

_MOST = 300  # segments
_REACH, _OVERSHOOT = 6.0, 4.0  # pixels by which a segment may stop short of a junction, and pass it
_SHARPEST = 0.12  # the sine of an angle between arms
_STRAIGHT = np.radians(4)


@dataclass(frozen=True)
class Junction:
    kind: str  # "L", "T", "Y", "arrow", or "X" for four arms or more
    point: Floats  # in pixels
    segments: tuple[int, ...]  # one for each arm, so twice if it passes through; a T's stem or an arrow's shaft first


def _groups(ends: Floats, pairs: NDArray[np.intp]) -> list[list[int]]:
    """The ends that the pairs link, directly or not."""
    groups = {end: [end] for end in range(len(ends))}
    for a, b in pairs.tolist():
        if groups[a] is not groups[b]:
            groups[a] += groups[b]
            groups.update(dict.fromkeys(groups[b], groups[a]))
    return [group for end, group in groups.items() if group[0] == end]


def _named(point: Floats, owners: list[int], arms: Floats) -> Junction:
    kind, first = "L" if len(arms) == 2 else "X", 0
    if len(arms) == 3:
        angles = np.arctan2(arms[:, 1], arms[:, 0])
        order = np.argsort(angles)
        gaps = (np.roll(angles[order], -1) - angles[order]) % (2 * np.pi)
        beyond = gaps.max() - np.pi
        kind = "T" if abs(beyond) < _STRAIGHT else "arrow" if beyond > 0 else "Y"
        first = order[gaps.argmax() - 1]  # the arm that does not bound the widest gap
    return Junction(kind, point, (*owners[first:], *owners[:first]))


def find_junctions(segments: Floats, pixel: float) -> tuple[Junction, ...]:
    """Among the first segments, which should be the longest. `pixel` is the size of those that were worked on."""
    segments = segments[:_MOST]
    lengths = lengths_of(segments)
    directions = (segments[:, 1] - segments[:, 0]) / lengths[:, None]
    sines = cross(directions[:, None], directions)
    crossing = np.abs(sines) > _SHARPEST
    # Where along the row's segment the column's line crosses. Edges stop further short of a sharp corner.
    along = cross(segments[:, 0] - segments[:, None, 0], directions) / np.where(crossing, sines, 1)
    reach = _REACH * pixel / np.sqrt(np.maximum(np.abs(sines), _SHARPEST))
    side = (along > lengths[:, None] / 2).astype(int)
    past = np.where(side, along - lengths[:, None], -along)
    stops = crossing & (past < reach) & (past > -_OVERSHOOT * pixel)
    passes = crossing & (past <= -_OVERSHOOT * pixel)

    ends, outward = segments.reshape(-1, 2), np.stack([directions, -directions], axis=1).reshape(-1, 2)
    a, b = np.nonzero(np.triu(stops & stops.T))
    stems, bars = np.nonzero(stops & passes.T)
    bar_at = dict(zip((2 * stems + side[stems, bars]).tolist(), bars.tolist(), strict=True))
    junctions = []
    for group in _groups(ends, np.column_stack([2 * a + side[a, b], 2 * b + side[b, a]])):
        owners, arms = [end // 2 for end in group], outward[group]
        bar = next((bar_at[end] for end in group if end in bar_at), None)
        if bar is not None:
            owners, arms = [*owners, bar, bar], np.vstack([arms, outward[2 * bar : 2 * bar + 2]])
        if len(arms) > 1:
            normals = arms[:, ::-1] * [1, -1]
            offsets = np.sum(normals * segments[owners, 0], axis=1)
            junctions.append(_named(np.linalg.solve(normals.T @ normals, offsets @ normals), owners, arms))
    return tuple(junctions)
