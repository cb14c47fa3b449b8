"""Which upright planes of a storey are the faces of walls, and not furniture."""

import numpy as np
from scipy.spatial import KDTree

from ...arrays import Floats
from ..elements import Element
from ..site import Site
from .face import GAP, Face
from .levels import Level
from .plan import PIXEL
from .rough import rough_sheets

_UPRIGHT = np.sin(np.radians(10))
_MAY_BE_WALLS = ("wall", "facade", "ceiling", "ground")
_FEWEST_POINTS = 15
_UNDER_CEILING, _CEILING_REACH = 0.25, 0.8  # how far under the ceiling a wall may end, and how far aside that is seen
_SHORTEST = 0.7  # of a wall that is not seen to reach the ceiling
_HIGHEST_FOOT = 1.3  # what starts higher all along is a beam
_BEHIND = 0.25, 1.5  # the depths at which points show that a plane stands in the room
_LOWEST_CUT, _TALLEST_FURNITURE, _DEEPEST_FURNITURE = 1.6, 2.2, 0.7
_LEAST_DENSITY = 150  # points for each metre of a rough wall; stray ones are fewer


def find_faces(site: Site, level: Level, spots: Floats, features: list[Element]) -> list[Face]:
    """`spots` are the storey's points, thinned in plan."""
    declared = {member for one in features if one.kind == "wall" and not level.is_covered for member in one.members}
    excluded = {member for one in features if one.kind not in _MAY_BE_WALLS for member in one.members}
    planes = _upright_planes(site, level, excluded)
    overhead = np.concatenate([np.empty((0, 3)), *(sheet.spots for sheet in level.ceilings)])
    ceiling, heights = KDTree(overhead[:, :2]), np.append(overhead[:, 2], np.nan)
    # A scan may be cut off under its ceiling, and its walls then end with it.
    highest = max((plane.top for plane in planes), default=np.inf) - level.elevation
    tall = float(np.clip(highest - 0.1, _LOWEST_CUT, _TALLEST_FURNITURE))

    def is_wall(plane: Face) -> bool:
        under = _clearances(plane, ceiling, heights)
        if np.mean(under < _UNDER_CEILING) > 0.3:
            return True
        if np.ptp(plane.places) < _SHORTEST or any(_hangs_on(plane, other) for other in planes):
            return False
        is_tall = np.isnan(under).mean() > 0.7 and plane.top > level.elevation + tall
        return is_tall or plane.labels[0] in declared or _is_outermost(plane, level, spots)

    walls = list(filter(is_wall, planes))
    walls += filter(is_wall, _rough_planes(site, level, excluded | {int(one.labels[0]) for one in planes}, walls))
    faces = [face for face in _joined(walls, planes) if face.points[:, 2].min() < level.elevation + _HIGHEST_FOOT]
    flat = np.concatenate(
        [site.points_of(sheet.index)[::4, :2] for sheet in (level.ceilings if level.is_covered else level.floors)]
    )
    for face in faces:
        face.fronts = _fronts(face, flat)
    return faces


def _upright_planes(site: Site, level: Level, excluded: set[int]) -> list[Face]:
    """The largest first."""
    planes = []
    for index in np.flatnonzero(np.abs(site.normals[:, 2]) < _UPRIGHT):
        if site.kinds[index] == "plane" and index not in excluded:
            points = site.points_of(index)
            points = points.compress(level.holds(points[:, 2]) & level.is_clear(points), axis=0)
            if len(points) >= _FEWEST_POINTS and np.ptp(points[:, 2]) > PIXEL:
                planes.append(Face.through(points, np.full(len(points), index, np.int32)))
    return sorted(planes, key=lambda plane: -len(plane.points))


def _rough_planes(site: Site, level: Level, used: set[int], walls: list[Face]) -> list[Face]:
    """Among the points that nothing else explains, away from the walls."""
    is_left = np.append((np.abs(site.normals[:, 2]) < 0.5) | (np.array(site.kinds) != "plane"), True)
    is_left[list(used)] = False
    rows = np.flatnonzero(is_left[site.labels] & level.holds(site.points[:, 2]))
    rows = rows[level.is_clear(site.points[rows])]
    for wall in walls:
        depths = np.abs(wall.depth_of(site.points[rows]))
        rows = rows[(depths > 2 * wall.band) | ~wall.covers(site.points[rows])]
    heading = float(np.arctan2(*walls[0].along[::-1])) if walls else None
    sheets = (rows[own] for own in rough_sheets(site.points[rows], level.elevation, heading, 3 * site.noise))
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


def _is_outermost(plane: Face, level: Level, spots: Floats) -> bool:
    """Whether it has some height, and nothing behind it."""
    if np.ptp(plane.points[:, 2]) < 0.5 or plane.top < level.elevation + 1:
        return False
    depths = plane.depth_of(spots[plane.covers(spots)])
    fewer, more = sorted(np.sum((side > _BEHIND[0] + plane.band) & (side < _BEHIND[1])) for side in (depths, -depths))
    return bool(fewer <= 0.1 * more + 1)


def _hangs_on(plane: Face, other: Face) -> bool:
    """Whether the other runs close behind it, and higher."""
    if not plane.is_parallel(other) or not other.band < abs(other.depth_of(plane.origin)) < _DEEPEST_FURNITURE:
        return False
    return bool(np.sum(plane.covers(other.points) & (other.points[:, 2] > plane.top + 0.1)) > 10)


def _fronts(face: Face, flat: Floats) -> dict[int, Floats]:
    """The ceiling, or the floor, runs up to the front of a plane and not to its back."""
    depths = face.depth_of(flat)
    near = (np.abs(depths) > face.band) & (np.abs(depths) < face.band + 0.06)
    places, sides = face.place_of(flat[near]), np.sign(depths[near])
    votes = [sides[(places > start) & (places < stop)] for start, stop in face.runs]
    facings = np.array([np.sign(own.sum()) * (abs(own.sum()) > 0.7 * len(own) + 1) for own in votes])
    return {facing: face.runs[facings == facing] for facing in (-1, 1)}


def _joined(walls: list[Face], planes: list[Face]) -> list[Face]:
    """The walls in one line become one face, which also takes the other planes that continue it."""
    lines: dict[Face, list[Face]] = {}
    for plane in walls + [plane for plane in planes if plane not in walls]:
        for first, members in lines.items():
            in_line = first.is_parallel(plane) and np.abs(first.depth_of(plane.ends)).max() < 0.8 * first.band
            if in_line and (plane in walls or any(_adjoin(member, plane) for member in members)):
                members.append(plane)
                break
        else:
            if plane in walls:
                lines[plane] = [plane]
    return [
        Face.through(np.concatenate([one.points for one in line]), np.concatenate([one.labels for one in line]))
        for line in lines.values()
    ]


def _adjoin(one: Face, other: Face) -> bool:
    places = one.place_of(other.ends)
    return bool(places.min() < one.places.max() + GAP and places.max() > one.places.min() - GAP)
