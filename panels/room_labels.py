"""The name and area of each room of the active scene, and the lengths of its sides, drawn over the 3D view."""

from collections.abc import Iterator
from typing import cast

import bpy
from bpy.types import Object, Scene, SpaceView3D
from mathutils import Vector

from ..blender import records
from ..blender.scenes import roots
from ..blender.units import metres_text, square_metres_text
from ..operators.scenes.settings import active_scene

_FONT_SIZE, _ROOM_FONT_SIZE = 11, 13
_INSET = 0.3  # metres from a side to its length
_SHORTEST = 45  # pixels; the length of a shorter side would cover its neighbours'


def draw_room_labels() -> None:
    context = bpy.context
    root = active_scene(context) if cast("SpaceView3D", context.space_data).overlay.show_overlays else None
    if not root or not records.value(root, "dimensions"):
        return
    import blf
    from bpy_extras.view3d_utils import location_3d_to_region_2d

    scale = context.preferences.system.ui_scale
    blf.enable(0, blf.SHADOW)
    blf.shadow(0, 6, 0.0, 0.0, 0.0, 1.0)
    blf.color(0, 1.0, 1.0, 1.0, 1.0)
    for room in (one for one in roots.parts(root, "room") if one.visible_get()):
        for text, size, *ends in labels_of(room, context.scene):
            first, last = (
                location_3d_to_region_2d(context.region, context.region_data, room.matrix_world @ end) for end in ends
            )
            if first and last and (size == _ROOM_FONT_SIZE or (last - first).length > _SHORTEST * scale):
                blf.size(0, size * scale)
                corner = (first + last - Vector(blf.dimensions(0, text))) / 2
                blf.position(0, corner.x, corner.y, 0)
                blf.draw(0, text)
    blf.disable(0, blf.SHADOW)


def labels_of(room: Object, scene: Scene) -> Iterator[tuple[str, int, Vector, Vector]]:
    """Each text, its size, and the two points of the room between which it stands."""
    corners = [vertex.co.copy() for vertex in room.data.vertices]
    for first, last in zip(corners, corners[1:] + corners[:1], strict=True):
        inward = Vector((0, 0, 1)).cross(last - first).normalized() * _INSET
        yield metres_text((last - first).length, scene), _FONT_SIZE, first + inward, last + inward
    middle = Vector(records.value(room, "middle"))
    yield f"{roots.label_of(room)}: {square_metres_text(room.get('area', 0), scene)}", _ROOM_FONT_SIZE, middle, middle
