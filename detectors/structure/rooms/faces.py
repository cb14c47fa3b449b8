"""The faces of a storey's walls: upright planes that are not furniture, joined where they lie in one line."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from scipy.spatial import KDTree

from ...arrays import Flags, Floats, Ints
from ..site import Site
from .levels import Level
from .plan import PIXEL, left_of, runs_of

_UPRIGHT, _PARALLEL = np.sin(np.radians([10, 6]))
_FEWEST_POINTS, _MOST_FITTED = 15, 2000
_UNDER_CEILING, _CEILING_REACH = (
    0.2,
    0.8,
)  # how far under the ceiling a wall may end, and how far aside that may be seen
_HIGHEST_FOOT = 1.3  # what starts higher all along is a beam
_BEHIND = 0.2, 1.5  # the depths at which points show that a plane stands in the room
_TALLEST_FURNITURE, _DEEPEST_FURNITURE = 2.2, 0.7
_GAP = 0.25


@dataclass(eq=False)
class Face:
    """A line in plan, with the points of its planes. It may face one way here and the other way there."""

    points: Floats
    labels: Ints
    origin: Floats
    along: Floats
    roughness: float
    fronts: dict[int, Floats] = field(default_factory=dict)  # the runs that surely face with the normal (1) or against

    @classmethod
    def through(cls, points: Floats, labels: Ints) -> "Face":
        places = points[:: len(points) // _MOST_FITTED + 1, :2]
        origin = places.mean(axis=0)
        variances, axes = np.linalg.eigh(np.cov((places - origin).T))
        return cls(points, labels, origin, axes[:, 1], float(np.sqrt(abs(variances[0]))))

    @cached_property
    def normal(self) -> Floats:
        return left_of(self.along)

    @cached_property
    def places(self) -> Floats:
        return self.place_of(self.points)

    @cached_property
    def ends(self) -> Floats:
        return self.at(np.array([self.places.min(), self.places.max()]))

    @cached_property
    def runs(self) -> Floats:
        """The stretches of the line over which it has points, at any height."""
        return runs_of(self.places, _GAP)

    @property
    def band(self) -> float:
        """How far from the line its points lie."""
        return max(0.01, 3 * self.roughness)

    def place_of(self, points: Floats) -> Floats:
        return points[..., :2] @ self.along - self.origin @ self.along

    def depth_of(self, points: Floats) -> Floats:
        return points[..., :2] @ self.normal - self.origin @ self.normal

    def at(self, places: Floats) -> Floats:
        return self.origin + np.multiply.outer(places, self.along)

    def covers(self, points: Floats) -> Flags:
        """Whether each lies square before or behind one of its runs."""
        return np.searchsorted(self.runs.ravel(), self.place_of(points)) % 2 == 1

    def is_parallel(self, other: "Face") -> bool:
        return bool(abs(self.normal @ other.along) < _PARALLEL)


def find_faces(site: Site, level: Level, spots: Floats, excluded: set[int]) -> list[Face]:
    """`spots` are the storey's points, thinned in plan; `excluded` are primitives that are known to be no walls."""
    planes = []
    for index in np.flatnonzero(np.abs(site.normals[:, 2]) < _UPRIGHT):
        if site.kinds[index] == "plane" and index not in excluded:
            points = site.points_of(index)
            points = points[level.holds(points[:, 2])]
            if len(points) >= _FEWEST_POINTS and np.ptp(points[:, 2]) > PIXEL:
                planes.append(Face.through(points, np.full(len(points), index, np.int32)))
    planes.sort(key=lambda plane: -len(plane.points))
    overhead = np.concatenate([np.empty((0, 3)), *(sheet.spots for sheet in level.ceilings)])
    ceiling = KDTree(overhead[:, :2])
    heights = np.append(overhead[:, 2], np.nan)
    clearances = {plane: _clearances(plane, ceiling, heights) for plane in planes}
    walls = [
        plane
        for plane, under in clearances.items()
        if np.mean(under < _UNDER_CEILING) > 0.3
        or _passes_for_wall(plane, np.isnan(under).mean(), level, spots, planes)
    ]
    faces = [face for face in _joined(walls, planes) if face.points[:, 2].min() < level.elevation + _HIGHEST_FOOT]
    flats = [site.points_of(sheet.index)[::4, :2] for sheet in level.ceilings or level.floors]
    for face in faces:
        face.fronts = _fronts(face, np.concatenate(flats))
    return faces


def _clearances(plane: Face, ceiling: KDTree, heights: Floats) -> Floats:
    """From the top of each column of the plane up to the ceiling; NaN where none is near."""
    columns, column_of = np.unique(np.floor(plane.places / PIXEL), return_inverse=True)
    tops = np.full(len(columns), -np.inf)
    np.maximum.at(tops, column_of, plane.points[:, 2])
    return heights[ceiling.query(plane.at((columns + 0.5) * PIXEL), distance_upper_bound=_CEILING_REACH)[1]] - tops


def _passes_for_wall(plane: Face, uncovered: float, level: Level, spots: Floats, planes: list[Face]) -> bool:
    """A plane that is not seen to reach the ceiling must be taller than furniture, or have nothing behind it."""
    top = plane.points[:, 2].max() - level.elevation
    if np.ptp(plane.places) < 0.7 or np.ptp(plane.points[:, 2]) < 0.5 or top < 1:
        return False
    if any(_hangs_on(plane, other) for other in planes):
        return False
    if uncovered > 0.7 and top > _TALLEST_FURNITURE:
        return True
    depths = plane.depth_of(spots[plane.covers(spots)])
    fewer, more = sorted(np.sum((side > _BEHIND[0]) & (side < _BEHIND[1])) for side in (depths, -depths))
    return bool(fewer < 0.1 * more)


def _hangs_on(plane: Face, other: Face) -> bool:
    """Whether the other runs close behind it, and higher."""
    if not plane.is_parallel(other) or not other.band < abs(other.depth_of(plane.origin)) < _DEEPEST_FURNITURE:
        return False
    return bool(np.sum(plane.covers(other.points) & (other.points[:, 2] > plane.points[:, 2].max() + 0.1)) > 10)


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
    return bool(places.min() < one.places.max() + _GAP and places.max() > one.places.min() - _GAP)
