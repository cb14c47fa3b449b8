"""Which upright planes of a storey are the faces of walls, and not furniture."""

import numpy as np
from scipy.spatial import KDTree

from ...arrays import Floats
from ..elements import Element
from ..site import Site
from .candidates import rough_planes, upright_planes
from .face import GAP, WIDEST_DOORWAY, Face
from .fittings import BESIDE, HIGHEST_FOOT, SHORTEST, hangs_on, has_foot, is_cupboard, runs_over, without_furniture
from .levels import Level
from .plan import PIXEL

_MAY_BE_WALLS = ("wall", "facade", "ceiling", "ground")
_UNDER_CEILING, _CEILING_REACH = 0.25, 0.8  # how far under the ceiling a wall may end, and how far aside that is seen
_LEAST_GAP = 0.07  # between a cupboard and the ceiling
_BEHIND = 0.25, 1.5  # the depths at which points show that a plane stands in the room
_LOWEST_CUT, _SAME_CUT = 1.0, 0.04
_LOWEST_WALL, _TALLEST_FURNITURE = 1.6, 2.2


def find_faces(site: Site, level: Level, spots: Floats, features: list[Element]) -> list[Face]:
    """`spots` are the storey's points, thinned in plan."""
    excluded = {member for one in features if one.kind not in _MAY_BE_WALLS for member in one.members}
    planes = upright_planes(site, level, excluded)
    overhead = np.concatenate([np.empty((0, 3)), *(sheet.spots for sheet in level.ceilings)])
    ceiling, heights = KDTree(overhead[:, :2]), np.append(overhead[:, 2], np.nan)
    flat = np.concatenate(
        [site.points_of(sheet.index)[::4, :2] for sheet in (level.ceilings if level.is_covered else level.floors)]
    )
    cut = cut_of(planes, level)
    highest = max((plane.top for plane in planes), default=np.inf) - level.elevation
    tall = cut or level.elevation + float(np.clip(highest - 0.1, _LOWEST_WALL, _TALLEST_FURNITURE))
    declared = {member for one in features if one.kind == "wall" for member in one.members}
    if cut or level.is_covered:
        declared.clear()

    def is_wall(plane: Face) -> bool:
        under = _clearances(plane, ceiling, heights)
        if np.mean(under < _UNDER_CEILING) > 0.3:
            return not (np.mean(under > _LEAST_GAP) > 0.8 and runs_over(plane, flat))
        if np.ptp(plane.places) < SHORTEST:
            return False
        side = _only_side(plane, spots)
        if any(hangs_on(plane, other) and side * plane.depth_of(other.origin) <= 0 for other in planes):
            return False
        is_tall = np.isnan(under).mean() > 0.7 and plane.top > tall
        is_high = np.ptp(plane.points[:, 2]) > 0.5 and plane.top > level.elevation + 1
        return is_tall or plane.labels[0] in declared or (is_high and side != 0)

    walls = list(filter(is_wall, planes))
    used = excluded | {int(one.labels[0]) for one in planes}
    walls += filter(is_wall, rough_planes(site, level, spots, used, walls))
    lines = _joined(walls, planes, cut)
    if cut and cut < level.elevation + _TALLEST_FURNITURE:
        lines = [face for face in lines if not is_cupboard(face, lines)]
    if level.is_covered:
        lines = [without_furniture(face, level, flat) for face in lines]
    faces = [face for face in lines if has_foot(face, level, lines) or _only_side(face, spots)]
    for face in faces:
        face.fronts = _fronts(face, flat, np.inf if level.is_covered else level.elevation + HIGHEST_FOOT / 2)
    return faces


def cut_of(faces: list[Face], level: Level) -> float | None:
    """In a scan without ceilings whose walls all end level, a height just under their tops."""
    tops = np.array([face.top for face in faces if np.ptp(face.places) > SHORTEST])
    cut = float(tops.max(initial=-np.inf)) - _SAME_CUT
    is_cut = not level.is_covered and cut > level.elevation + _LOWEST_CUT and np.sum(tops > cut) >= 4
    return min(cut, level.elevation + _TALLEST_FURNITURE + 0.2) if is_cut else None


def _clearances(plane: Face, ceiling: KDTree, heights: Floats) -> Floats:
    """From the top of each column of the plane up to the ceiling; NaN where none is near."""
    stride, first = len(plane.points) // 3000 + 1, plane.places.min()
    column_of = ((plane.places[::stride] - first) / PIXEL).astype(np.intp)
    tops = np.full(column_of.max() + 1, -np.inf)
    np.maximum.at(tops, column_of, plane.points[::stride, 2])
    columns = np.flatnonzero(np.isfinite(tops))
    nearest = ceiling.query(plane.at(first + (columns + 0.5) * PIXEL), distance_upper_bound=_CEILING_REACH)[1]
    return heights[nearest] - tops[columns]


def _only_side(plane: Face, spots: Floats) -> int:
    """1 or -1 if the storey lies on that side of it alone, or else 0."""
    depths = plane.depth_of(spots[plane.covers(spots)])
    front, back = (np.sum((side > _BEHIND[0] + plane.band) & (side < _BEHIND[1])) for side in (depths, -depths))
    return 0 if min(front, back) > 0.1 * max(front, back) + 1 else 1 if front > back else -1


def _fronts(face: Face, flat: Floats, height: float) -> dict[int, Floats]:
    """The ceiling, or the floor, runs up to the front of a plane and not to its back.

    Only where it has points under the height, since the floor runs through its doorways.
    """
    depths = face.depth_of(flat)
    near = (np.abs(depths) > face.band) & (np.abs(depths) < face.band + BESIDE)
    places, sides = face.place_of(flat[near]), np.sign(depths[near])
    is_closed = np.isin(places // BESIDE, face.places[face.points[:, 2] < height] // BESIDE)
    places, sides = places[is_closed], sides[is_closed]
    votes = [sides[(places > start) & (places < stop)] for start, stop in face.runs]
    facings = np.array([np.sign(own.sum()) * (abs(own.sum()) > 0.7 * len(own) + 1) for own in votes])
    return {facing: face.runs[facings == facing] for facing in (-1, 1)}


def _joined(walls: list[Face], planes: list[Face], cut: float | None) -> list[Face]:
    """The walls in one line become one face, which also takes the other planes that continue it."""
    lines: dict[Face, list[Face]] = {}
    for plane in walls + [plane for plane in planes if plane not in walls]:
        for first, members in lines.items():
            in_line = first.is_parallel(plane) and np.abs(first.depth_of(plane.ends)).max() < 0.8 * first.band
            gap = WIDEST_DOORWAY if cut and plane.top > cut else GAP
            if in_line and (plane in walls or any(member.adjoins(plane, gap) for member in members)):
                members.append(plane)
                break
        else:
            if plane in walls:
                lines[plane] = [plane]
    return [
        Face.through(np.concatenate([one.points for one in line]), np.concatenate([one.labels for one in line]))
        for line in lines.values()
    ]
