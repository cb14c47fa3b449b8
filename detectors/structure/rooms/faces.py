"""Which upright planes of a storey are the faces of walls, and not furniture."""

from dataclasses import replace

import numpy as np
from scipy.spatial import KDTree

from ...arrays import Floats
from ..elements import Element
from ..site import Site
from .face import GAP, WIDEST_DOORWAY, Face
from .levels import Level, stands_upright
from .plan import PIXEL, runs_of
from .rough import rough_sheets

_UPRIGHT = np.sin(np.radians(10))
_MAY_BE_WALLS = ("wall", "facade", "ceiling", "ground")
_FEWEST_POINTS = 15
_UNDER_CEILING, _CEILING_REACH = 0.25, 0.8  # how far under the ceiling a wall may end, and how far aside that is seen
_SHORTEST = 0.7  # of a wall that is not seen to reach the ceiling
_HIGHEST_FOOT = 1.3  # what starts higher all along is a beam
_SURELY_FOOTED = 0.2  # of a face's points under that
_LEAST_GAP = 0.07  # between a cupboard and the ceiling
_BESIDE = 0.06  # less than a wall is thick
_FACET = np.radians(15)  # the turn of each straight piece of a curved wall
_BEHIND = 0.25, 1.5  # the depths at which points show that a plane stands in the room
_LOWEST_CUT, _SAME_CUT, _LONGEST_CUPBOARD = 1.0, 0.04, 2.0
_LOWEST_WALL, _TALLEST_FURNITURE, _DEEPEST_FURNITURE = 1.6, 2.2, 0.7
_LEAST_DENSITY = 150  # points for each metre of a rough wall; stray ones are fewer


def find_faces(site: Site, level: Level, spots: Floats, features: list[Element]) -> list[Face]:
    """`spots` are the storey's points, thinned in plan."""
    excluded = {member for one in features if one.kind not in _MAY_BE_WALLS for member in one.members}
    planes = _upright_planes(site, level, excluded)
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
            return not (np.mean(under > _LEAST_GAP) > 0.8 and _runs_over(plane, flat))
        if np.ptp(plane.places) < _SHORTEST:
            return False
        side = _only_side(plane, spots)
        if any(_hangs_on(plane, other) and side * plane.depth_of(other.origin) <= 0 for other in planes):
            return False
        is_tall = np.isnan(under).mean() > 0.7 and plane.top > tall
        is_high = np.ptp(plane.points[:, 2]) > 0.5 and plane.top > level.elevation + 1
        return is_tall or plane.labels[0] in declared or (is_high and side != 0)

    walls = list(filter(is_wall, planes))
    used = excluded | {int(one.labels[0]) for one in planes}
    walls += filter(is_wall, _rough_planes(site, level, spots, used, walls))
    lines = _joined(walls, planes, cut)
    if cut and cut < level.elevation + _TALLEST_FURNITURE:
        lines = [face for face in lines if not _is_cupboard(face, lines)]
    if level.is_covered:
        lines = [_without_furniture(face, level, flat) for face in lines]
    faces = [face for face in lines if _has_foot(face, level, lines) or _only_side(face, spots)]
    for face in faces:
        face.fronts = _fronts(face, flat, np.inf if level.is_covered else level.elevation + _HIGHEST_FOOT / 2)
    return faces


def cut_of(faces: list[Face], level: Level) -> float | None:
    """In a scan without ceilings whose walls all end level, a height just under their tops."""
    tops = np.array([face.top for face in faces if np.ptp(face.places) > _SHORTEST])
    cut = float(tops.max(initial=-np.inf)) - _SAME_CUT
    is_cut = not level.is_covered and cut > level.elevation + _LOWEST_CUT and np.sum(tops > cut) >= 4
    return min(cut, level.elevation + _TALLEST_FURNITURE + 0.2) if is_cut else None


def _upright_planes(site: Site, level: Level, excluded: set[int]) -> list[Face]:
    """The largest first."""
    planes = []
    for index in np.flatnonzero(stands_upright(site, _UPRIGHT)):
        if index not in excluded:
            points = site.points_of(index)
            points = points.compress(level.holds(points[:, 2]) & level.is_clear(points), axis=0)
            for piece in [points] if site.kinds[index] == "plane" else _facets(points, site.centers[index]):
                if len(piece) >= _FEWEST_POINTS and np.ptp(piece[:, 2]) > PIXEL:
                    planes.append(Face.through(piece, np.full(len(piece), index, np.int32)))
    return sorted(planes, key=lambda plane: -len(plane.points))


def _facets(points: Floats, center: Floats) -> list[Floats]:
    """The points of a curved wall, in pieces that are nearly straight."""
    if not len(points):
        return []
    rays = (points[:, :2] - center[:2]) @ [1, 1j]
    turns = np.sort(np.angle(rays))
    first = turns[np.argmax(np.diff(turns, prepend=turns[-1] - 2 * np.pi))]  # after the widest gap
    angles = (np.angle(rays) - first) % (2 * np.pi)
    count = max(1, round(angles.max() / _FACET))
    pieces = np.minimum(angles / max(angles.max(), _FACET) * count, count - 1).astype(int)
    return [points[pieces == piece] for piece in range(count)]


def _rough_planes(site: Site, level: Level, spots: Floats, used: set[int], walls: list[Face]) -> list[Face]:
    """Among the points that nothing else explains, away from the walls."""
    is_left = np.append((np.abs(site.normals[:, 2]) < 0.5) | (np.array(site.kinds) != "plane"), True)
    is_left[list(used)] = False
    rows = np.flatnonzero(is_left[site.labels] & level.holds(site.points[:, 2]))
    rows = rows[level.is_clear(site.points[rows])]
    for wall in walls:
        depths = np.abs(wall.depth_of(site.points[rows]))
        rows = rows[(depths > 2 * wall.band) | ~wall.covers(site.points[rows])]
    heading = float(np.arctan2(*walls[0].along[::-1])) if walls else None
    sheets = (rows[own] for own in rough_sheets(site.points[rows], spots, level.elevation, heading, 3 * site.noise))
    planes = (Face.through(site.points[own], site.labels[own]) for own in sheets)
    return [plane for plane in planes if len(plane.points) > _LEAST_DENSITY * np.ptp(plane.places)]


def _clearances(plane: Face, ceiling: KDTree, heights: Floats) -> Floats:
    """From the top of each column of the plane up to the ceiling; NaN where none is near."""
    stride, first = len(plane.points) // 3000 + 1, plane.places.min()
    column_of = ((plane.places[::stride] - first) / PIXEL).astype(np.intp)
    tops = np.full(column_of.max() + 1, -np.inf)
    np.maximum.at(tops, column_of, plane.points[::stride, 2])
    columns = np.flatnonzero(np.isfinite(tops))
    nearest = ceiling.query(plane.at(first + (columns + 0.5) * PIXEL), distance_upper_bound=_CEILING_REACH)[1]
    return heights[nearest] - tops[columns]


def _has_foot(face: Face, level: Level, faces: list[Face]) -> bool:
    """Unlike a beam or a step in the ceiling, whose label may yet stray down the walls at its ends."""
    low = face.points[face.points[:, 2] < level.elevation + _HIGHEST_FOOT]
    if len(low) > _SURELY_FOOTED * len(face.points):
        return True
    for other in faces:
        if not face.is_parallel(other):
            low = low[np.abs(other.depth_of(low)) > 2 * other.band]
    return len(np.unique(face.place_of(low) // PIXEL)) * PIXEL > min(_SHORTEST, np.ptp(face.places) / 2)


def _only_side(plane: Face, spots: Floats) -> int:
    """1 or -1 if the storey lies on that side of it alone, or else 0."""
    depths = plane.depth_of(spots[plane.covers(spots)])
    front, back = (np.sum((side > _BEHIND[0] + plane.band) & (side < _BEHIND[1])) for side in (depths, -depths))
    return 0 if min(front, back) > 0.1 * max(front, back) + 1 else 1 if front > back else -1


def _hangs_on(plane: Face, other: Face) -> bool:
    """Whether the other runs close behind it, and higher."""
    if not plane.is_parallel(other) or not other.band < abs(other.depth_of(plane.origin)) < _DEEPEST_FURNITURE:
        return False
    return bool(np.sum(plane.covers(other.points) & (other.points[:, 2] > plane.top + 0.1)) > 10)


def _is_cupboard(face: Face, faces: list[Face]) -> bool:
    """In a scan that is cut lower than cupboards: a short face, a cupboard's depth from a long one, with no back."""
    length = np.ptp(face.runs, axis=1).sum()
    beside = [other for other in faces if other is not face and face.is_parallel(other) and _adjoin(other, face, GAP)]
    depths = [(abs(other.depth_of(face.origin)), np.ptp(other.places)) for other in beside]
    return bool(
        length < _LONGEST_CUPBOARD
        and any(depth < _DEEPEST_FURNITURE + 0.2 and span > length + _SHORTEST for depth, span in depths)
        and all(depth > _BEHIND[0] + 0.03 for depth, _ in depths)
    )


def _without_furniture(face: Face, level: Level, flat: Floats) -> Face:
    """Less the low stretches over which the ceiling runs, such as the side of a bed that is in line with a wall."""
    columns, is_high = face.places // PIXEL, face.points[:, 2] > level.elevation + _HIGHEST_FOOT
    low, kept = face.places[~np.isin(columns, columns[is_high])], np.ones(len(columns), bool)
    for start, stop in runs_of(low, GAP) if len(low) and is_high.sum() >= _FEWEST_POINTS else ():
        own = (face.places >= start) & (face.places <= stop)
        if stop - start > _SHORTEST and _runs_over(replace(face, points=face.points[own]), flat):
            kept &= ~own
    return face if kept.all() else Face.through(face.points[kept], face.labels[kept])


def _runs_over(plane: Face, flat: Floats) -> bool:
    """Whether the ceiling shows right before it and right behind it, as over a tall cupboard."""
    near = flat[np.abs(plane.depth_of(flat)) < plane.band + _BESIDE]
    depths = plane.depth_of(near[plane.covers(near)])
    fewer, more = sorted(np.sum(side > plane.band) for side in (depths, -depths))
    return bool(fewer > 0.4 * more + 2)


def _fronts(face: Face, flat: Floats, height: float) -> dict[int, Floats]:
    """The ceiling, or the floor, runs up to the front of a plane and not to its back.

    Only where it has points under the height, since the floor runs through its doorways.
    """
    depths = face.depth_of(flat)
    near = (np.abs(depths) > face.band) & (np.abs(depths) < face.band + _BESIDE)
    places, sides = face.place_of(flat[near]), np.sign(depths[near])
    is_closed = np.isin(places // _BESIDE, face.places[face.points[:, 2] < height] // _BESIDE)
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
            if in_line and (plane in walls or any(_adjoin(member, plane, gap) for member in members)):
                members.append(plane)
                break
        else:
            if plane in walls:
                lines[plane] = [plane]
    return [
        Face.through(np.concatenate([one.points for one in line]), np.concatenate([one.labels for one in line]))
        for line in lines.values()
    ]


def _adjoin(one: Face, other: Face, gap: float) -> bool:
    places = one.place_of(other.ends)
    return bool(places.min() < one.places.max() + gap and places.max() > one.places.min() - gap)
