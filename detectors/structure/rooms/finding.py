"""Storeys and their rooms, with floors, ceilings, walls, doors and windows."""

import numpy as np

from ...assemblies.groups import bounded
from ..elements import Element, Storey
from ..site import Site
from .cells import room_shapes
from .faces import find_faces
from .levels import Level, find_levels
from .openings import find_openings
from .plan import lifted, thinned
from .spaces import Space
from .walls import find_walls

_LEAST_WALLED = 0.15  # of a room's outline
_REPLACED = ("floor", "ceiling", "wall")
_NO_WALLS = ("column", "stairs", "tree")


def find_rooms(site: Site, features: list[Element]) -> list[Element]:
    """The features, with what is found here in place of their floors, ceilings and walls."""
    excluded = {member for feature in features if feature.kind in _NO_WALLS for member in feature.members}
    found = [element for level in find_levels(site) for element in _storey(site, level, excluded)]
    return found + [feature for feature in features if not (found and feature.kind in _REPLACED)]


def _storey(site: Site, level: Level, excluded: set[int]) -> list[Element]:
    is_flat = np.isin(site.labels, [sheet.index for sheet in level.floors + level.ceilings])
    heights = site.points[:, 2]
    is_low = (heights > level.elevation + 0.1) & (heights < level.elevation + 1.5) & (site.labels >= 0)
    flats = [sheet.spots for sheet in level.floors + level.ceilings]
    spots = thinned(np.vstack([*flats, site.points[is_low & ~is_flat][::3]]))
    faces = find_faces(site, level, spots, excluded)
    if not faces:
        return []
    for face in faces:
        spots = spots[(np.abs(face.depth_of(spots)) > face.band) | ~face.covers(spots)]
    spaces = [Space(shape, faces, level) for shape in room_shapes(faces, spots, bool(level.ceilings))]
    has_ceiling = any(space.ceilings for space in spaces)
    spaces = [
        space
        for space in spaces
        if space.walled > _LEAST_WALLED and (space.ceilings or not (has_ceiling and space.room.open_sides))
    ]
    if not spaces:
        return []
    spaces.sort(key=lambda space: -space.room.area)
    walls = find_walls([side for space in spaces for side in space.sides], faces, level.elevation)
    height = max(space.room.center[2] + space.room.size[2] / 2 for space in spaces) - level.elevation
    corners = np.vstack([space.room.outline for space in spaces] + [wall.footprint for wall, _ in walls])[:, :2]
    storey = Storey(
        **bounded(np.vstack([lifted(corners, level.elevation + up) for up in (0, height)]), spaces[0].axes),
        elevation=level.elevation,
        height=height,
        assumed=[] if has_ceiling else ["height"],
    )
    elements: list[Element] = [storey]
    for space in spaces:
        space.room.parent = storey
        elements += [space.room, *space.surfaces]
    for wall, slab in walls:
        wall.parent = storey
        elements += [wall, *find_openings(site, wall, slab)]
    return elements
