"""Pipe runs: cylinders and elbows of one radius, end to end."""

import math
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Ints
from ..relations.fits import RADIUS
from ..shapes.shape import CYLINDER, TORUS
from .groups import Group, bounded
from .parts import Parts, crosses, dots, frame_of, norms

_LEAST_GIRTH = math.radians(125)  # seen round the tube; a fillet has a quarter turn
_WIDEST_BEND = math.radians(300)
_RADIUS_CHANGE = 0.15
_OFF_CENTER = 0.5  # in radii, as are the next two
_LONGEST_GAP = 6.0  # behind a flange, a clamp or an elbow that was not found
_OVERLAP = 2.0
_STRAIGHT = math.cos(math.radians(4))
_SHARPEST_CORNER = math.radians(110)  # the tangents of a longer bend meet far away, so it gets several corners
_BLOCK = 256  # ends that are compared with all others at once


class _Ends(NamedTuple):
    """Rows 2k and 2k + 1 are the two ends of tube k."""

    points: Floats
    outwards: Floats
    radii: Floats
    is_elbow: np.ndarray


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
    ends = _ends(parts, tubes)
    runs = (_run(parts, tubes, ends, entries) for entries in _chains(_joints(ends)))
    return [run for run in runs if run]


def _ends(parts: Parts, tubes: Ints) -> _Ends:
    frames, is_elbow = parts.fits.frames[tubes], parts.fits.kinds[tubes] == TORUS
    angles, heights, signs = parts.bounds[tubes, 0], parts.bounds[tubes, 1], np.array([[-1.0], [1.0]])
    spokes = np.stack([np.cos(angles), np.sin(angles)], axis=2) @ frames[:, :2]
    axes, bent = frames[:, None, 2], is_elbow[:, None, None]
    offsets = np.where(bent, spokes * parts.fits.shapes[tubes, RADIUS, None, None], heights[..., None] * axes)
    outwards = signs * np.where(bent, crosses(axes, spokes), axes)
    points = parts.origins[tubes, None] + offsets
    return _Ends(points.reshape(-1, 3), outwards.reshape(-1, 3), parts.fits.tubes[tubes].repeat(2), is_elbow.repeat(2))


def _joints(ends: _Ends) -> dict[int, int]:
    """Each end's partner, the nearest first."""
    a, b = _near(ends)
    radii, offsets, first, second = ends.radii[a], ends.points[b] - ends.points[a], ends.outwards[a], ends.outwards[b]
    cosines, ahead, behind = -dots(first, second), dots(offsets, first), -dots(offsets, second)
    aside = norms(offsets - ((ahead + behind) / (2 + 2 * cosines).clip(1e-9))[:, None] * (first - second))
    has_elbow = ends.is_elbow[a] | ends.is_elbow[b]
    # Across a bend the chord runs midway between the two tangents, however much of the bend is missing.
    continues = (cosines > np.where(has_elbow, 0.7, _STRAIGHT)) & (aside < _OFF_CENTER * radii)
    normals = crosses(first, second)
    lengths = norms(ends.points - ends.points[np.arange(len(ends.points)) ^ 1])
    turns = (np.abs(dots(offsets, normals)) < _OFF_CENTER * radii * norms(normals)) & (np.abs(cosines) < 0.95)
    legs = np.stack([ahead - cosines * behind, behind - cosines * ahead]) / (1 - cosines**2).clip(1e-9)
    turns &= ~has_elbow & (legs > -1.5 * radii).all(axis=0) & (np.minimum(lengths[a], lengths[b]) > 4 * radii)
    joins = (continues & (ahead + behind > -2 * _OVERLAP * radii)) | (turns & (legs < _LONGEST_GAP * radii).all(axis=0))
    order = np.argsort((norms(offsets) / radii + _LONGEST_GAP * ~continues)[joins], kind="stable")
    joints: dict[int, int] = {}
    for one, other in zip(a[joins][order].tolist(), b[joins][order].tolist(), strict=True):
        if one not in joints and other not in joints:
            joints[one], joints[other] = other, one
    return joints


def _near(ends: _Ends) -> tuple[Ints, Ints]:
    """Pairs of ends, of two tubes with one radius, that are within reach of each other."""
    points, radii, squares, pairs = ends.points, ends.radii, dots(ends.points, ends.points), []
    for start in range(0, len(points), _BLOCK):
        block = slice(start, start + _BLOCK)
        distances = squares[block, None] - 2 * points[block] @ points[start:].T + squares[start:]
        pairs.append(np.argwhere(distances < (_LONGEST_GAP * radii[block, None]) ** 2) + start)
    a, b = np.vstack(pairs).T
    alike = (a // 2 < b // 2) & (np.abs(radii[a] - radii[b]) < _RADIUS_CHANGE * radii[a])
    return a[alike], b[alike]


def _chains(joints: dict[int, int]) -> list[list[int]]:
    """For each run, the ends by which it enters its tubes. A ring is cut open at its largest tube."""
    chains, visited = [], set()
    for end in [*sorted(end ^ 1 for end in joints if end ^ 1 not in joints), *sorted(joints)]:
        chain, entry = [], end
        while entry >= 0 and entry // 2 not in visited:
            visited.add(entry // 2)
            chain.append(entry)
            entry = joints.get(entry ^ 1, -1)
        if chain:
            chains.append(chain)
    return chains


def _run(parts: Parts, tubes: Ints, ends: _Ends, entries: list[int]) -> Group | None:
    members = tubes[np.array(entries) // 2]
    lines = _lines(parts, members.tolist(), ends, entries)
    turns = [(a, b) for a, b in pairwise(lines) if a.direction @ b.direction < _STRAIGHT]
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


def _lines(parts: Parts, members: list[int], ends: _Ends, entries: list[int]) -> list[_Line]:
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
        corners, spoke = math.ceil(sweep / _SHARPEST_CORNER), (start - center) / bend_radius
        for step in range(int(place > 0), corners + is_elbow[place + 1]):
            cos, sin = math.cos(sweep * step / corners), math.sin(sweep * step / corners)
            point = center + bend_radius * (cos * spoke + sin * direction)
            lines.append(_Line(point, cos * direction - sin * spoke, bend_radius))
    return lines


def _corner(a: _Line, b: _Line) -> Floats:
    """Midway between the lines, where they come closest."""
    offset, cosine = b.start - a.start, a.direction @ b.direction
    along_a, along_b = offset @ a.direction, offset @ b.direction
    steps = (along_a - cosine * along_b) * a.direction + (cosine * along_a - along_b) * b.direction
    return (a.start + b.start + steps / (1 - cosine**2)) / 2
