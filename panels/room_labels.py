"""The name and area of each room of the active scene, and the lengths of its sides, drawn over the 3D view."""

from collections.abc import Iterator
from typing import NamedTuple, cast

import bpy
from bpy.types import Object, Scene, SpaceView3D
from mathutils import Vector

from ..blender import records
from ..blender.scenes import roots
from ..blender.units import metres_text, square_metres_text
from ..operators.scenes.settings import active_scene

_ROOM_SIZE, _SIDE_SIZE, _SHORTEST = 13, 11, 30  # pixels: two of fonts, and the least of a side that gets its length


class Label(NamedTuple):
    text: str
    size: int
    first: Vector  # it stands midway between these points of the world
    last: Vector


def draw_room_labels() -> None:
    """A label that would cover an earlier one is left out."""
    context = bpy.context
    root = active_scene(context) if cast("SpaceView3D", context.space_data).overlay.show_overlays else None
    if not root or not records.value(root, "dimensions"):
        return
    import blf
    from bpy_extras.view3d_utils import location_3d_to_region_2d

    rooms, scale = (one for one in roots.parts(root, "room") if one.visible_get()), context.preferences.system.ui_scale
    labels = sorted((label for room in rooms for label in labels_of(room, context.scene)), key=lambda one: -one.size)
    taken: list[tuple[Vector, Vector]] = []
    blf.enable(0, blf.SHADOW)
    blf.shadow(0, 6, 0.0, 0.0, 0.0, 1.0)
    blf.color(0, 1.0, 1.0, 1.0, 1.0)
    for text, size, *ends in labels:
        first, last = (location_3d_to_region_2d(context.region, context.region_data, end) for end in ends)
        if not (first and last) or (size == _SIDE_SIZE and (last - first).length < _SHORTEST * scale):
            continue
        blf.size(0, size * scale)
        middle, half = (first + last) / 2, Vector(blf.dimensions(0, text)) / 2
        if all(abs(at.x - middle.x) > by.x + half.x or abs(at.y - middle.y) > by.y + half.y for at, by in taken):
            taken.append((middle, half * 1.3))
            blf.position(0, middle.x - half.x, middle.y - half.y, 0)
            blf.draw(0, text)
    blf.disable(0, blf.SHADOW)


def labels_of(room: Object, scene: Scene) -> Iterator[Label]:
    """The lengths stand on top of the walls, where it is plain from any side which wall each belongs to."""
    world, top = room.matrix_world, Vector((0, 0, roots.size_of(room)[2]))
    corners = [vertex.co + top for vertex in room.data.vertices]
    for first, last in zip(corners, corners[1:] + corners[:1], strict=True):
        yield Label(metres_text((last - first).length, scene), _SIDE_SIZE, world @ first, world @ last)
    middle, area = world @ Vector(records.value(room, "middle")), square_metres_text(room.get("area", 0), scene)
    yield Label(f"{roots.label_of(room)}: {area}", _ROOM_SIZE, middle, middle)
