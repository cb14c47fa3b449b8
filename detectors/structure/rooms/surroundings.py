"""The points about a wall, sorted by what they say of its openings."""

from dataclasses import dataclass

import numpy as np
import shapely

from ...arrays import Floats, Ints
from ...grouping import members_by_label
from ..elements import Wall
from ..site import Site
from .gaps import CELL
from .walls import Slab

STEP = 0.15  # the highest threshold of a door
_FRONT, _FOOT = 0.8, 0.2  # how far from a wall things count as standing before it, and floor as lying at its foot
_WIDEST_BAND = 0.08  # in a rougher wall, reveals cannot be told from noise
_TILE = 0.4


class Tiles:
    """A storey's points by squares of its plan, so that no wall has to look at them all."""

    def __init__(self, site: Site, low: Floats, high: Floats) -> None:
        self.site, corner = site, low[:2] - _FRONT
        shape = ((high[:2] + _FRONT - corner) // _TILE).astype(int) + 1
        x, y = (np.floor((site.points[:, axis] - corner[axis]) / _TILE) for axis in (0, 1))
        z = site.points[:, 2]
        is_in = (x >= 0) & (x < shape[0]) & (y >= 0) & (y < shape[1]) & (z > low[2] - STEP) & (z < high[2])
        self._rows = members_by_label(np.where(is_in, x * shape[1] + y, -1).astype(np.int32), int(shape.prod()))
        self._centers = corner + (np.indices(shape).reshape(2, -1).T + 0.5) * _TILE

    def about(self, wall: Wall) -> Ints:
        reach = shapely.LineString([wall.start, wall.end]).buffer(wall.thickness / 2 + _FRONT, cap_style="flat")
        tiles = np.flatnonzero(shapely.contains_xy(reach.buffer(_TILE / 2), self._centers))
        return np.concatenate([self._rows[tile] for tile in tiles])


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
    def of(cls, wall: Wall, slab: Slab, tiles: Tiles) -> "Surroundings":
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
        on_face = is_high & ((np.abs(front) < band) | (slab.is_measured & (np.abs(back) < band)))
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
