"""What the structure says about where objects can be: the floors that they rest on, and the walls that stop them."""

from collections.abc import Sequence

import numpy as np
import shapely
from scipy.spatial import KDTree

from ...arrays import Flags, Floats, Ints
from ..elements import Element, Room
from ..site import Site
from .anchors import Anchors
from .heaps import SHEETS
from .placing import Placements
from .sight import sight_of

_FLOORS, _WALLS = ("floor", "ground"), ("wall", "facade")
_STEP = 0.15  # metres that a floor may be above the middle of something that lies on it
_ASIDE = 2.0  # a metre beside a floor counts as so many above it
_LEVEL = _SQUARE = 0.98  # cosines
_PUSHED, _CLEAR = 0.4, 0.02  # metres to a wall: of a side that may really be against it, and of one that is
_RELIEF, _ONWARD = 0.15, 0.5  # metres that scraps of a wall stand out from it, and go on past its ends
_SHELF = 0.15  # square metres: the least that carries an object
_PROBES = np.array([[x, y, 0.0] for x in (-0.3, 0, 0.3) for y in (-0.3, 0, 0.3)])  # within the unit footprint
_BARE = 0.05  # metres from a probe to a point of the floor


class Surroundings:
    def __init__(self, site: Site, structure: Sequence[Element]) -> None:
        self._floors = [element for element in structure if element.kind in _FLOORS]
        walls = [element for element in structure if element.kind in _WALLS]
        self._wall_axes = np.reshape([wall.axes for wall in walls], (-1, 3)).T
        self._wall_places = np.ravel([wall.axes @ wall.center for wall in walls])
        self._wall_sizes = np.ravel([wall.size for wall in walls])
        seen = [site.points_of(member) for floor in self._floors for member in floor.members]
        self._seen = KDTree(np.vstack([np.empty((0, 3)), *seen])[::2], balanced_tree=False, compact_nodes=False)
        self._sheets = [element for element in structure if element.kind in SHEETS and element.size.min() < 1]
        self._rooms = [(one, shapely.Polygon(one.outline[:, :2])) for one in structure if isinstance(one, Room)]
        self._open = shapely.MultiLineString(
            [np.roll(room.outline, -side, axis=0)[:2, :2] for room, _ in self._rooms for side in room.open_sides]
        )
        self.is_indoors = bool(self._rooms) and all(floor.kind == "floor" for floor in self._floors)
        self.sight, self.noise = sight_of(site), site.noise
        self._bare = max(_BARE, 2 * site.spacing)

    def floor_under(self, points: Floats) -> Floats:
        """The height of the nearest floor below each point, or NaN."""
        heights, least = np.full(len(points), np.nan), np.full(len(points), np.inf)
        for floor in self._floors:
            offsets = (points - floor.center) @ floor.axes.T
            aside = np.linalg.norm((np.abs(offsets) - floor.size / 2)[:, :2].clip(0), axis=1)
            distances = np.where(offsets[:, 2] > -_STEP, offsets[:, 2] + _ASIDE * aside, np.inf)
            heights = np.where(distances < least, points[:, 2] - offsets[:, 2] / floor.axes[2, 2], heights)
            least = np.minimum(least, distances)
        return heights

    def is_relief(self, points: Floats) -> Flags:
        """Whether each point lies on a floor, a wall or a ceiling, or a little past the end of one."""
        is_on = np.zeros(len(points), bool)
        for sheet in self._sheets:
            margins = np.where(np.arange(3) == sheet.size.argmin(), _RELIEF, _ONWARD)
            is_on |= (np.abs((points - sheet.center) @ sheet.axes.T) < sheet.size / 2 + margins).all(axis=1)
        return is_on

    def is_outside(self, points: Floats) -> Flags:
        """Whether each point of an indoor scan is behind its walls, as what a mirror or a window shows is."""
        is_outside = np.full(len(points), self.is_indoors)
        for _, outline in self._rooms:
            is_outside &= ~shapely.contains_xy(outline, points[:, :2])
        if is_outside.any() and not self._open.is_empty:
            places = shapely.points(points[is_outside, :2])
            least = np.min([shapely.distance(outline, places) for _, outline in self._rooms], axis=0)
            is_outside[is_outside.copy()] = shapely.distance(self._open, places) > least + _CLEAR
        return is_outside

    def headroom(self, points: Floats) -> Floats:
        """From each point up to the top of the room that it is in; infinite outside the rooms."""
        gaps = np.full(len(points), np.inf)
        for room, outline in self._rooms:
            above = room.center[2] + room.size[2] / 2 - points[:, 2]
            is_in = (above > -_STEP) & (above < gaps) & shapely.contains_xy(outline, points[:, :2])
            gaps[is_in] = above[is_in]
        return gaps

    def grounds(self, anchors: Anchors) -> tuple[Ints, Floats]:
        """Anchors, and what each may rest on: the floor, and also the highest level anchor under it."""
        offsets = np.einsum("ijk,jlk->ijl", anchors.centers[:, None] - anchors.centers, anchors.axes[:, :2])
        heights = anchors.centers[:, 2]
        carries = (np.abs(offsets) < anchors.sizes / 2).all(axis=2) & (
            heights < (heights - anchors.rises)[:, None] + 0.05
        )
        carries &= (np.abs(anchors.axes[:, 2, 2]) > _LEVEL) & (anchors.sizes.prod(axis=1) > _SHELF)
        carries &= heights < (heights + anchors.rises)[:, None] - _STEP
        shelves = np.where(carries, heights, -np.inf).max(axis=1, initial=-np.inf)
        raised = np.flatnonzero(shelves > -np.inf)
        resting = np.append(np.arange(len(heights)), raised).astype(np.int32)
        return resting, np.append(self.floor_under(anchors.centers), shelves[raised])

    def through_walls(self, centers: Floats, sides: Floats) -> Floats:
        """How many metres each box reaches into a wall. `sides` has its three edges as rows."""
        reaches = (np.abs(sides @ self._wall_axes).sum(axis=1) + self._wall_sizes) / 2
        depths = reaches - np.abs(centers @ self._wall_axes - self._wall_places)
        return depths.reshape(len(centers), -1, 3).min(axis=2).max(axis=1, initial=0.0)

    def gaps(self, placements: Placements, size: Floats) -> Floats:
        """From the sides +x, +y, -x and -y of upright bounds to the walls that they face; negative past one."""
        ways = np.concatenate([placements.axes[:, :2], -placements.axes[:, :2]], axis=1)
        halves = np.tile(placements.stretches[:, :2] * size[:2] / 2, 2)
        offsets = (self._wall_places - placements.centers @ self._wall_axes).reshape(len(ways), 1, -1, 3)
        cosines, walls = ways @ self._wall_axes[:, 1::3], self._wall_sizes.reshape(-1, 3) / 2
        gaps = offsets[..., 1] * np.sign(cosines) - walls[:, 1] - halves[..., None]
        faces = (np.abs(cosines) > _SQUARE) & (np.abs(offsets[..., ::2]) < walls[:, ::2]).all(axis=3)
        faces &= (gaps > -1.4 * halves[..., None]) & placements.is_upright[:, None, None]
        return np.where(faces, gaps, np.inf).min(axis=2, initial=np.inf)

    def with_backed(self, placements: Placements, size: Floats) -> Placements:
        """These, and copies of those that end near a wall, stretched to it: a scan seldom shows how deep they are."""
        gaps = self.gaps(placements, size) - _CLEAR
        rows, sides = np.nonzero((gaps < _PUSHED) & (np.abs(gaps) > 2 * _CLEAR))
        copies, gaps, own = placements.taken(rows), gaps[rows, sides], (np.arange(len(rows)), sides % 2)
        copies.centers[:] += copies.axes[own] * (np.where(sides < 2, gaps, -gaps) / 2)[:, None]
        copies.stretches[own] += gaps / size[sides % 2]
        return placements.joined(copies)

    def bare_floor(self, centers: Floats, sides: Floats, grounds: Floats) -> Floats:
        """The share of the floor under each box that the scan shows."""
        level = np.take_along_axis(
            sides, np.argsort(np.abs(sides[:, :, 2]) / np.linalg.norm(sides, axis=2))[..., None], 1
        )
        probes = centers[:, None] + _PROBES @ level
        probes[..., 2] = np.nan_to_num(grounds, nan=1e6)[:, None]
        return np.isfinite(self._seen.query(probes, distance_upper_bound=self._bare)[0]).mean(axis=1)
