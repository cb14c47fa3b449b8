"""Pipe runs: cylinders and elbows of one radius, end to end."""

import math
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Ints
from ..relations.fits import RADIUS
from ..shapes.shape import CYLINDER, TORUS
from .groups import Group, bounded
from .joints import STRAIGHT, Ends, ends_of, joints
from .parts import Parts, crosses, frame_of, norms

_LEAST_GIRTH = math.radians(125)  # seen round the tube; a fillet has a quarter turn
_WIDEST_BEND = math.radians(300)
_SHARPEST_CORNER = math.radians(110)  # the tangents of a longer bend meet far away, so it gets several corners


class _Line(NamedTuple):
    start: Floats
    direction: Floats
    bend_radius: float  # of the corner at which it leaves the line before


def find(parts: Parts) -> list[Group]:
    fits, (sweep, girth) = parts.fits, parts.spans.T
    is_elbow = (fits.kinds == TORUS) & (girth > _LEAST_GIRTH) & (sweep < _WIDEST_BEND)
    is_elbow &= fits.shapes[:, RADIUS] > 0.9 * fits.tubes
    tubes = np.flatnonzero(is_elbow | (fits.kinds == CYLINDER) & (sweep > _LEAST_GIRTH) & (girth > fits.tubes / 2))
    if len(tubes) < 2:
        return []
    ends = ends_of(parts, tubes)
    runs = (_run(parts, tubes, ends, entries) for entries in _chains(joints(ends)))
    return [run for run in runs if run]


def _chains(partners: dict[int, int]) -> list[list[int]]:
    """For each run, the ends by which it enters its tubes. A ring is cut open at its largest tube."""
    chains, visited = [], set()
    for end in [*sorted(end ^ 1 for end in partners if end ^ 1 not in partners), *sorted(partners)]:
        chain, entry = [], end
        while entry >= 0 and entry // 2 not in visited:
            visited.add(entry // 2)
            chain.append(entry)
            entry = partners.get(entry ^ 1, -1)
        if chain:
            chains.append(chain)
    return chains


def _run(parts: Parts, tubes: Ints, ends: Ends, entries: list[int]) -> Group | None:
    members = tubes[np.array(entries) // 2]
    lines = _lines(parts, members.tolist(), ends, entries)
    turns = [(a, b) for a, b in pairwise(lines) if a.direction @ b.direction < STRAIGHT]
    if not turns:  # such as the two holes of a clevis
        return None
    path = np.array([ends.points[entries[0]], *(_corner(a, b) for a, b in turns), ends.points[entries[-1] ^ 1]])
    bend_radii, (before, after) = [0.0, *(b.bend_radius for _, b in turns), 0.0], turns[0]
    normal = crosses(before.direction, after.direction)
    return {
        "kind": "pipe",
        "members": members.tolist(),
        **bounded(parts.places[members].reshape(-1, 3), frame_of(normal / norms(normal), before.direction)),
        "radius": np.average(parts.fits.tubes[members], weights=parts.fits.areas[members]),
        "path": path,
        "bend_radii": bend_radii,
    }


def _lines(parts: Parts, members: list[int], ends: Ends, entries: list[int]) -> list[_Line]:
    """Tangents of the centre line. An elbow gives its own only where no cylinder, which is known better, adjoins."""
    lines: list[_Line] = []
    bend_radius, is_elbow = 0.0, [*ends.is_elbow[entries].tolist(), True]  # the last stands for both open ends
    for place, (member, entry) in enumerate(zip(members, entries, strict=True)):
        start, direction = ends.points[entry], -ends.outwards[entry]
        if not is_elbow[place]:
            lines.append(_Line(start, direction, bend_radius))
            bend_radius = 0.0
            continue
        bend_radius, center, sweep = parts.fits.shapes[member, RADIUS], parts.origins[member], parts.spans[member, 0]
        spoke = ends.spokes[entry] / bend_radius
        # An elbow takes points from the cylinders beside it, so their directions tell better where it starts and ends.
        first = last = 0.0
        if not is_elbow[place - 1]:
            first = _angle(-ends.outwards[entries[place - 1]], direction, -spoke)
        if not is_elbow[place + 1]:
            onward, inward = ends.outwards[entry ^ 1], -ends.spokes[entry ^ 1] / bend_radius
            last = _angle(-ends.outwards[entries[place + 1]], onward, inward)
        corners = max(math.ceil((sweep + last - first) / _SHARPEST_CORNER), 1)
        for step in range(int(place > 0), corners + is_elbow[place + 1]):
            angle = first + (sweep + last - first) * step / corners
            cos, sin = math.cos(angle), math.sin(angle)
            point = center + bend_radius * (cos * spoke + sin * direction)
            lines.append(_Line(point, cos * direction - sin * spoke, bend_radius))
    return lines


def _angle(direction: Floats, ahead: Floats, inward: Floats) -> float:
    return math.atan2(direction @ inward, direction @ ahead)


def _corner(a: _Line, b: _Line) -> Floats:
    """Midway between the lines, where they come closest."""
    offset, cosine = b.start - a.start, a.direction @ b.direction
    along_a, along_b = offset @ a.direction, offset @ b.direction
    steps = (along_a - cosine * along_b) * a.direction + (cosine * along_a - along_b) * b.direction
    return (a.start + b.start + steps / (1 - cosine**2)) / 2
