"""Storeys and their rooms, with floors, ceilings, walls, doors and windows."""

from collections.abc import Sequence

import numpy as np
import shapely

from ...arrays import Floats
from ...assemblies.groups import bounded
from ..elements import Element, Storey
from ..features.declarations import OpeningKind
from ..site import Site
from .cells import room_shapes
from .face import Face
from .faces import cut_of, find_faces
from .levels import Level, find_levels
from .openings import find_openings
from .plan import PIXEL, lifted, thinned
from .spaces import Space
from .surroundings import Tiles
from .walls import find_walls

_LEAST_WALLED = 0.15  # of a room's outline
_LEAST_SEEN, _LEAST_SEEN_IF_OPEN = 0.1, 0.45  # of its area
_LEAST_FLOOR = 0.03  # of an open room; a ledge under a roof is no attic
_TALLEST_UNCOVERED = 4.5  # walls without a ceiling; taller ones line a street
_REPLACED, _REPLACED_IF_TAKEN = ("floor", "ceiling", "wall"), ("ground", "facade")


def find_rooms(site: Site, features: list[Element], kinds: Sequence[OpeningKind]) -> list[Element]:
    """The features, with what is found here in place of their floors, ceilings and walls."""
    present = {feature.kind for feature in features}
    if "roof" in present and not present & {"floor", "ceiling"}:
        return features
    found: list[Element] = []
    for level in find_levels(site):
        spots = _spots(site, level)
        faces = find_faces(site, level, spots, features)
        if faces and (spaces := _spaces(level, faces, spots)):
            found += _storey(site, level, spaces, faces, kinds)
    if not found:
        return features
    taken = {member for element in found for member in element.members}
    kept = [one for one in features if one.kind not in _REPLACED_IF_TAKEN or taken.isdisjoint(one.members)]
    return found + [feature for feature in kept if feature.kind not in _REPLACED]


def _spots(site: Site, level: Level) -> Floats:
    """One point for each pixel that has floor, ceiling or furniture."""
    points, labels = site.points[::3], site.labels[::3]
    is_low = (points[:, 2] > level.elevation + 0.1) & (points[:, 2] < level.elevation + 1.5) & (labels >= 0)
    return thinned(np.vstack([*(sheet.spots for sheet in level.floors + level.ceilings), points[is_low]]))


def _spaces(level: Level, faces: list[Face], spots: Floats) -> list[Space]:
    """The largest first. Mere glimpses through a door or a window are left out."""
    for face in faces:
        spots = spots[(np.abs(face.depth_of(spots)) > face.band) | ~face.covers(spots)]
    shapes = sorted(
        room_shapes(faces, spots, level.is_covered, cut_of(faces, level) is not None), key=lambda shape: -shape.area
    )
    spaces = [space for shape in shapes if (space := Space(shape, faces, level)).walled > _LEAST_WALLED]
    spaces = [space for space in spaces if space.ceilings or space.room.size[2] < _TALLEST_UNCOVERED]
    spaces = [space for space in spaces if sum(space.floors.values()) > _LEAST_FLOOR or not space.room.open_sides]
    if any(space.ceilings for space in spaces):
        spaces = [space for space in spaces if space.ceilings or not space.room.open_sides]
    seen = [shapely.contains_xy(space.shape, spots[:, :2]).sum() * PIXEL**2 for space in spaces]
    return [
        space
        for space, area in zip(spaces, seen, strict=True)
        if area / space.shape.area
        > (_LEAST_SEEN_IF_OPEN if space.room.open_sides and area < max(seen) else _LEAST_SEEN)
    ]


def _storey(
    site: Site, level: Level, spaces: list[Space], faces: list[Face], kinds: Sequence[OpeningKind]
) -> list[Element]:
    walls = find_walls([side for space in spaces for side in space.sides], faces, level.elevation)
    top = max(space.room.center[2] + space.room.size[2] / 2 for space in spaces)
    corners = np.vstack([space.room.outline for space in spaces] + [wall.footprint for wall, _ in walls])[:, :2]
    storey = Storey(
        **bounded(np.vstack([lifted(corners, level.elevation), lifted(corners, top)]), spaces[0].axes),
        elevation=level.elevation,
        height=top - level.elevation,
        assumed=[] if any(space.ceilings for space in spaces) else ["height"],
    )
    tiles = Tiles(site, np.append(corners.min(axis=0), level.elevation), np.append(corners.max(axis=0), top))
    elements: list[Element] = [storey]
    for space in spaces:
        space.room.parent = storey
        elements += [space.room, *space.surfaces]
    for wall, slab in walls:
        wall.parent = storey
        elements += [wall, *find_openings(wall, slab, tiles, kinds)]
    return elements
