"""The points about a wall, sorted by what they say of its openings."""

from dataclasses import dataclass

import numpy as np
import shapely

from ...arrays import Flags, Floats, Ints
from ...grouping import members_by_label
from ..clusters import one_in_each_cell
from ..elements import Wall
from ..site import Site
from .face import Face
from .gaps import CELL
from .walls import Slab

STEP = 0.15  # the highest threshold of a door
_FRONT, _FOOT = 0.8, 0.2  # how far from a wall things count as standing before it, and floor as lying at its foot
_WIDEST_BAND = 0.08  # in a rougher wall, reveals cannot be told from noise
_TILE, _CUBE = 0.4, 0.1
_LEAST_FILLED = 0.04  # of the cubes; clutter fills fewer


class Tiles:
    """A storey's points by squares of its plan, so that no wall has to look at them all."""

    def __init__(self, site: Site, low: Floats, high: Floats) -> None:
        points, margin = site.points, np.array([_FRONT + _TILE, _FRONT + _TILE, 0])
        inside = np.flatnonzero(((points > low - margin - (0, 0, STEP)) & (points < high + margin)).all(axis=1))
        inside = inside[~_are_outliers(points[inside], site.labels[inside], high[2] - low[2])]
        plan = points[inside, :2]
        firsts, tiles = one_in_each_cell(plan, _TILE)
        self.site, self._rows = site, [inside[rows] for rows in members_by_label(tiles, len(firsts))]
        self._centers = (np.floor(plan[firsts] / _TILE) + 0.5) * _TILE

    def about(self, wall: Wall) -> Ints:
        reach = shapely.LineString([wall.start, wall.end]).buffer(wall.thickness / 2 + _FRONT, cap_style="flat")
        tiles = np.flatnonzero(shapely.contains_xy(reach.buffer(_TILE / 2), self._centers))
        return np.concatenate([np.empty(0, np.intp), *(self._rows[tile] for tile in tiles)])


def _are_outliers(points: Floats, labels: Ints, height: float) -> Flags:
    """Where unlabelled points fill the air, those of them that are no more crowded than chance makes them."""
    free, outliers = np.flatnonzero(labels < 0), np.zeros(len(points), bool)
    firsts, cubes = one_in_each_cell(points[free], _CUBE)
    volume = len(one_in_each_cell(points[::5, :2], _TILE)[0]) * _TILE**2 * height
    if len(firsts) * _CUBE**3 > _LEAST_FILLED * volume:
        usual = -np.log(max(1 - len(firsts) * _CUBE**3 / volume, 0.01))  # in a cube, by Poisson's law
        outliers[free] = np.bincount(cubes)[cubes] <= 1 + usual + 3 * np.sqrt(usual)
    return outliers


@dataclass
class Surroundings:
    """Each is points as (n, 2) place along the wall and height over its foot."""

    faces: Floats
    unexplained: Floats  # in a face's plane, but not its own
    reveals: Floats  # within the wall, and across it
    frames: Floats  # those of the faces and the reveals that are sure enough to bound a gap
    threshold: Floats  # floor within the wall
    foot: Floats  # floor right before it
    obstacles: Floats

    @classmethod
    def of(cls, wall: Wall, slab: Slab, tiles: Tiles, only: Face | None = None) -> "Surroundings":
        """With `only` one of the wall's two faces, as if the other had no points."""
        site, rows, face = tiles.site, tiles.about(wall), slab.face
        points, labels = site.points.take(rows, axis=0), site.labels[rows]
        flat = points @ wall.axes[::2].T - wall.axes[::2] @ wall.start
        places, heights = flat.T
        # The distances out from each of the two faces.
        front = slab.facing * face.depth_of(points)
        back = -np.interp(places, [0, wall.size[0]], slab.thickness_at(face.place_of(np.array([wall.start, wall.end]))))
        back -= front
        faces = [one for one in (face, slab.back) if one]
        band = max(one.band for one in faces)
        has_two_rooms = len({(side.face, side.facing) for side in slab.sides}) > 1
        before = np.maximum(front, back) if has_two_rooms else front

        is_high, is_known = heights > CELL, labels >= 0
        on_front, on_back = np.abs(front) < band, slab.is_measured & (np.abs(back) < band)
        on_face = is_high & (on_front | on_back if only is None else on_front if only is face else on_back)
        is_own = is_known | any(np.mean(one.labels < 0) > 0.3 for one in faces)
        is_within = (front < -band) & (back < -band) & (band < _WIDEST_BAND)
        is_across = np.append(np.abs(site.normals @ wall.axes[1]) < 0.5, False)[labels]
        is_floor = ~is_high & np.append(np.abs(site.normals[:, 2]) > 0.9, False)[labels]
        masks = {
            "faces": on_face & is_own,
            "unexplained": on_face & ~is_own,
            "reveals": is_within & is_high & (is_across | ~is_known),
            "frames": (on_face & is_own) | (is_within & is_high & is_across),
            "threshold": is_floor & is_within,
            "foot": is_floor & (before > band) & (before < _FOOT),
            "obstacles": is_high & (before > band) & (heights < np.interp(places, *wall.top.T) - STEP),
        }
        return cls(**{name: flat.compress(mask, axis=0) for name, mask in masks.items()})

    def between(self, start: float, stop: float) -> "Surroundings":
        return Surroundings(
            *(own.compress((own[:, 0] > start) & (own[:, 0] < stop), axis=0) for own in vars(self).values())
        )
