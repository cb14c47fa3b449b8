"""Whether a scan shows enough of something to close it, and what is left of its skin if not."""

import numpy as np

from ....detectors.arrays import Floats
from .scan import Scan
from .sides import FLATTEST, Sides
from .space import Space

_NEARLY_WHOLE = 0.2  # an open share; three sides of a box have 0.5
_ANY_LEAN, _ROOM_LEAN, _OBJECT_LEAN = 0.5, 0.7, 0.85
_LEAST_JOINED = 0.22  # of an outline; either of two sides of a cube has 0.25
_SCRAP_LEAN, _SCRAP_SHARE = 0.9, 0.25
_LEAST_WALL = 0.02  # of the area that is seen
_LEAST_SEEN = 0.4  # of a facet
_LARGEST_SHADOW = 0.5  # of the seen area round it


def should_close(scan: Scan, space: Space, signs: Floats, is_known: bool) -> bool:
    """Half of an object implies the rest. Half of a room does not, unless it shows how wide the room is."""
    sides = Sides.of(space, signs)
    if scan.open_share < _NEARLY_WHOLE or sides.lean < _ANY_LEAN:
        return True
    is_object = sides.bulge > 0 and sides.lean < _OBJECT_LEAN and not has_ground(scan, space)
    if is_object and (is_known or _object_count(scan, space, signs) > 1):
        return True
    return sides.lean < _ROOM_LEAN and _has_opposite_walls(space, signs * np.sign(sides.bulge))


def has_ground(scan: Scan, space: Space) -> bool:
    """Whether the largest primitive reaches past the others, as a table does, and is not a side of the same thing."""
    return scan.outlines[space.sheets[0].primitive].joined_share < _LEAST_JOINED


def _object_count(scan: Scan, space: Space, signs: Floats) -> int:
    """Without normals, the corner of a box is that of a room. But several corners that stand apart are no room."""
    return sum(Sides.of(space, signs * island).bulge > FLATTEST for island in scan.islands)


def _has_opposite_walls(space: Space, signs: Floats) -> bool:
    """A wall is a large plane with next to nothing beyond it."""
    sides = Sides.of(space, signs)
    areas, least = sides.areas, _LEAST_WALL * sides.area
    walls = []
    for sheet in space.sheets:
        normal = sheet.normal * signs[sheet.primitive]
        if sheet.area > least and areas[(sides.centers - sheet.point) @ normal > 0.1 * sides.area**0.5].sum() < least:
            walls.append(normal)
    return bool(walls) and np.inner(walls, walls).min() < -0.95


def without_scraps(space: Space, facets: np.ndarray, signs: Floats) -> np.ndarray:
    """Leave out the shells that are little seen, or only from one side, unless they are large."""
    if not len(facets):
        return facets
    shells, shown = space.patches(facets, np.zeros(len(facets))), (space.shown @ signs)[facets]
    seen, areas = np.bincount(shells, np.abs(shown)), np.bincount(shells, space.areas[facets])
    sums = np.linalg.norm([np.bincount(shells, shown * column) for column in space.normals[facets].T], axis=0)
    kept = (seen > _SCRAP_SHARE * areas) & (sums < _SCRAP_LEAN * seen)
    return facets[kept[shells] | (seen > _SCRAP_SHARE * seen.max())[shells]]


def without_gaps(space: Space, facets: np.ndarray) -> np.ndarray:
    """The facets that are seen, and the shadows amid them."""
    seen, areas = space.seen[facets] > _LEAST_SEEN * space.areas[facets], space.areas[facets]
    one, other = space.neighbours(facets)
    patches = space.patches(facets, seen)
    sizes, round_it = np.bincount(patches, areas), np.zeros(len(facets))
    across = seen[one] != seen[other]
    np.maximum.at(round_it, patches[one[across]], sizes[patches[other[across]]])
    return facets[seen | (sizes[patches] < _LARGEST_SHADOW * round_it[patches])]
