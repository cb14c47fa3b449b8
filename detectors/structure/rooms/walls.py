"""Walls from the sides of rooms: each side is paired with the face behind it, and the walls are cut where they meet."""

from collections import defaultdict
from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np
import shapely

from ...arrays import Floats
from ...assemblies.groups import bounded
from ..elements import Wall
from .face import Face
from .plan import lifted, loops_of, overlap, trimmed, upright_axes
from .spaces import Side

ASSUMED_THICKNESS = 0.2
_SHEET, _THINNEST, _THICKEST = 0.02, 0.06, 0.65
_ROUGHEST = 0.03  # of a face that a thickness is measured to
_RECESS = 0.25  # what ends so far under a face's top is a niche or a closed door, and not its back
_LEAST_TURN = np.sin(np.radians(30))


@dataclass(eq=False)
class Slab:
    """A wall in the making: what lies behind a face between two places."""

    face: Face
    facing: float
    back: Face | None
    span: Floats
    sides: list[Side] = field(default_factory=list)

    @property
    def is_measured(self) -> bool:
        return self.back not in (None, self.face)

    def thickness_at(self, places: Floats) -> Floats:
        if self.back is None or self.back is self.face:  # the latter is a bare sheet between two rooms
            return np.full(len(places), _SHEET if self.back else ASSUMED_THICKNESS)
        return _depth_behind(self.face, self.facing, self.back, places)

    def corners(self, beyond: float = 0.0) -> Floats:
        """The two ends of its front, and then those of its back."""
        span = self.span + np.array([-beyond, beyond])
        front = self.face.at(span)
        return np.vstack([front, front - np.outer(self.thickness_at(span), self.facing * self.face.normal)])

    def shape(self, beyond: float = 0.0) -> shapely.Polygon:
        return shapely.MultiPoint(self.corners(beyond)).convex_hull


def find_walls(sides: list[Side], faces: list[Face], elevation: float) -> list[tuple[Wall, Slab]]:
    slabs = sorted(_slabs(sides, faces), key=lambda slab: -np.ptp(slab.span))
    cores, strips = (np.array([slab.shape(beyond) for slab in slabs]) for beyond in (0, 2 * _THICKEST))
    walls, footprints = [], np.full(len(slabs), shapely.Polygon())
    for index, slab in enumerate(slabs):
        near = np.flatnonzero(shapely.dwithin(cores[index], cores, _THICKEST))
        crossing = [other for other in near if abs(slabs[other].face.along @ slab.face.normal) > _LEAST_TURN]
        joints = shapely.intersection(strips[index], strips[crossing])
        meets = shapely.dwithin(joints, cores[index], 0.1) & shapely.dwithin(joints, cores[crossing], 0.1)
        is_taken = shapely.area(shapely.intersection(joints, cores[crossing])) > 0.9 * shapely.area(joints)
        bends = [_bend(slab, slabs[other]) for other in near if other not in crossing and other > index]
        whole = shapely.union_all([cores[index], *joints[meets & ~is_taken], *bends]).convex_hull
        pieces = trimmed(whole - shapely.union_all(footprints[near]), _SHEET / 2)
        footprints[index] = shapely.MultiPolygon(pieces)
        walls += [(_wall(slab, piece, elevation), slab) for piece in pieces if piece.area > 0.1 * _SHEET]
    return walls


def _bend(slab: Slab, other: Slab) -> shapely.Geometry:
    """The back corner of the other, if it goes on from the slab's end at a slight turn and leaves a wedge open."""
    own, corners = slab.corners(), other.corners()
    is_met = np.linalg.norm(corners[:2, None] - own[:2], axis=2).min(axis=1) < _SHEET
    is_level = np.linalg.norm(corners[2:, None] - own[2:], axis=2).min(axis=1) < ASSUMED_THICKNESS * 0.6
    return shapely.MultiPoint(corners[2:][is_met & is_level & (not slab.face.is_parallel(other.face))])


def _depth_behind(face: Face, facing: float, back: Face, places: Floats) -> Floats:
    return facing * back.depth_of(face.at(places)) / (back.normal @ face.normal)


def _stretches(side: Side, faces: list[Face], sides: list[Side]) -> list[tuple[Floats, Face | None]]:
    """The side in stretches, each with the nearest face behind it, if any."""
    face, (low, high) = side.face, side.span
    behind = [(0.0, other.span, face) for other in sides if other.face is face and other.facing != side.facing]
    for back in faces:
        if back is not face and face.is_parallel(back) and back.roughness < _ROUGHEST:
            own = [other.span for other in sides if other.face is back]
            if not own and back.top < face.top - _RECESS:
                continue
            for span in np.sort(face.place_of(back.at(np.array([*back.runs, *own])))).clip(low, high):
                depths = _depth_behind(face, side.facing, back, span)
                if np.ptp(span) > 0.2 and depths.min() > max(_THINNEST, face.band) and depths.max() < _THICKEST:
                    behind.append((depths.mean(), span, back))
    behind.sort(key=lambda one: one[0])
    stretches: list[tuple[Floats, Face | None]] = []
    for start, stop in pairwise(np.unique(np.clip([low, high, *(at for one in behind for at in one[1])], low, high))):
        nearest = next((back for _, (first, last), back in behind if first < (start + stop) / 2 < last), None)
        if stretches and stretches[-1][1] is nearest:
            stretches[-1][0][1] = stop
        else:
            stretches.append((np.array([start, stop]), nearest))
    # A short stretch is where another wall joins from behind, so its neighbours share it.
    long = [one for one in stretches if np.ptp(one[0]) > _THICKEST] or [max(stretches, key=lambda one: np.ptp(one[0]))]
    cuts = [low, *((one[0][1] + other[0][0]) / 2 for one, other in pairwise(long)), high]
    return [(np.array(span), back) for span, (_, back) in zip(pairwise(cuts), long, strict=True)]


def _slabs(sides: list[Side], faces: list[Face]) -> list[Slab]:
    """The stretches between the same two faces, joined across the walls that abut on them."""
    between: dict[tuple[Face, float, Face | None], list[tuple[Floats, Side]]] = defaultdict(list)
    for side in sides:
        for span, back in _stretches(side, faces, sides):
            facing = -side.facing * np.sign(back.normal @ side.face.normal) if back else 0.0
            if back and (back, facing, side.face) in between:
                between[back, facing, side.face].append((np.sort(back.place_of(side.face.at(span))), side))
            else:
                between[side.face, side.facing, back].append((span, side))
    slabs: list[Slab] = []
    for key, stretches in between.items():
        for index, (span, side) in enumerate(sorted(stretches, key=lambda one: one[0][0])):
            if index == 0 or span[0] > slabs[-1].span[1] + _THICKEST:
                slabs.append(Slab(*key, span.copy()))
            slabs[-1].span[1] = max(slabs[-1].span[1], span[1])
            slabs[-1].sides.append(side)
    return slabs


def _wall(slab: Slab, footprint: shapely.Polygon, elevation: float) -> Wall:
    face, corners = slab.face, loops_of(footprint)[0]
    span = np.array([face.place_of(corners).min(), face.place_of(corners).max()])
    thicknesses = slab.thickness_at(span)
    ends = face.at(span) - np.outer(thicknesses / 2, slab.facing * face.normal)
    length = np.linalg.norm(ends[1] - ends[0])
    sides = [side for side in slab.sides if shapely.LineString(side.face.at(side.span)).dwithin(footprint, 0.05)]
    spaces = list(dict.fromkeys(side.space for side in sides or slab.sides))
    distances = np.linspace(0, length, int(length / 0.01) + 2)
    tops = np.max([space.top_at(face.at(span[0] + distances)) for space in spaces], axis=0) - elevation
    top = shapely.get_coordinates(shapely.LineString(np.column_stack([distances, tops])).simplify(0.01))
    line = lifted(ends, elevation)
    box = bounded(np.vstack([line, lifted(ends, elevation + tops.max())]), upright_axes((ends[1] - ends[0]) / length))
    box["size"][1] = thicknesses.mean()
    seen = [float(overlap(one.runs, *np.sort(one.place_of(ends))) / length) for one in (face, slab.back) if one]
    return Wall(
        **box,
        start=line[0],
        end=line[1],
        thickness=float(thicknesses.mean()),
        footprint=lifted(corners, elevation),
        top=top,
        rooms=[space.room for space in spaces],
        members=sorted({label for one in (face, slab.back) if one for label in _labels_between(one, ends)}),
        assumed=["thickness"] * (not slab.is_measured) + ["top"] * (not any(space.ceilings for space in spaces)),
        confidence=min(1.0, 0.5 + max(seen) / 2),
    )


def _labels_between(face: Face, ends: Floats) -> list[int]:
    low, high = np.sort(face.place_of(ends))
    labels = face.labels[(face.places > low) & (face.places < high) & (face.labels >= 0)]
    return np.flatnonzero(np.bincount(labels) >= 10).tolist()
