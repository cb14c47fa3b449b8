"""What stands upright in a storey, as faces that may be those of walls."""

import numpy as np

from ...arrays import Floats
from ..site import Site
from .face import FEWEST_POINTS, Face
from .fittings import HIGHEST_FOOT
from .levels import Level, stands_upright
from .plan import PIXEL
from .rough import rough_sheets

_UPRIGHT = np.sin(np.radians(10))
_FACET = np.radians(15)  # the turn of each straight piece of a curved wall
_LEAST_DENSITY = 150  # points for each metre of a rough wall; stray ones are fewer


def upright_planes(site: Site, level: Level, excluded: set[int]) -> list[Face]:
    """The largest first."""
    planes = []
    for index in np.flatnonzero(stands_upright(site, _UPRIGHT)):
        if index not in excluded:
            points = site.points_of(index)
            points = points.compress(level.holds(points[:, 2]) & level.is_clear(points), axis=0)
            for piece in [points] if site.kinds[index] == "plane" else _facets(points, site.centers[index]):
                if len(piece) >= FEWEST_POINTS and np.ptp(piece[:, 2]) > PIXEL:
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


def rough_planes(site: Site, level: Level, spots: Floats, used: set[int], walls: list[Face]) -> list[Face]:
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
    standing = (own for own in sheets if site.points[own, 2].min() < level.elevation + HIGHEST_FOOT)
    planes = (Face.through(site.points[own], site.labels[own]) for own in standing)
    return [plane for plane in planes if len(plane.points) > _LEAST_DENSITY * np.ptp(plane.places)]
