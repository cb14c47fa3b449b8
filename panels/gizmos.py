"""Arrows for the lengths of the active primitive. They hold nothing themselves, but read and set its inputs."""

from functools import partial
from typing import Any

import bpy
from bpy.types import Context, GizmoGroup
from mathutils import Matrix

from ..blender import records
from ..blender.handles import Handle, handles_of, set_value, value_of
from ..operators.stepping import is_busy

_COLORS = ((1.0, 0.75, 0.1), (0.2, 0.85, 0.9), (0.95, 0.4, 0.8))  # no kind has more handles
_SMALLEST = 1e-3  # of its value, that a length can be dragged to


class PRIMITIVA_GGT_lengths(GizmoGroup):
    bl_label = "Primitive Lengths"
    bl_space_type = "VIEW_3D"
    bl_region_type = "WINDOW"
    bl_options = {"3D", "PERSISTENT"}

    @classmethod
    def poll(cls, context: Context) -> bool:
        obj = context.active_object
        if context.mode != "OBJECT" or not records.role_of(obj) or is_busy():
            return False
        return obj.select_get() and obj.is_editable and bool(handles_of(obj))

    def setup(self, context: Context) -> None:
        self._dragged: tuple[str, float] | None = None  # an input, and its value before the drag
        for number, color in enumerate(_COLORS):
            arrow: Any = self.gizmos.new("GIZMO_GT_arrow_3d")
            arrow.color, arrow.alpha, arrow.color_highlight, arrow.alpha_highlight = color, 0.9, (1, 1, 1), 1.0
            arrow.length, arrow.line_width, arrow.use_draw_modal = 0.6, 3, True
            arrow.target_set_handler("offset", get=partial(_offset, number), set=partial(self._drag, number))

    def draw_prepare(self, context: Context) -> None:
        obj = context.active_object
        handles, matrix = handles_of(obj), obj.matrix_world
        for number, arrow in enumerate(self.gizmos):
            arrow.hide = number >= len(handles)
            if not arrow.hide and not arrow.is_modal:
                start, stride = matrix @ handles[number].start, matrix.to_3x3() @ handles[number].stride
                arrow.matrix_basis = Matrix.LocRotScale(start, stride.to_track_quat("Z", "Y"), None)
        if self._dragged and not any(arrow.is_modal for arrow in self.gizmos):
            (name, before), self._dragged = self._dragged, None
            if value_of(obj, name) != before:  # only Blender 5 has gizmos that push an undo step
                bpy.app.timers.register(partial(_push_undo, name))

    def _drag(self, number: int, offset: float) -> None:
        obj = bpy.context.active_object
        handle = handles_of(obj)[number]
        self._dragged = self._dragged or (handle.name, value_of(obj, handle.name))
        set_value(obj, handle.name, max(offset / _reach(handle), _SMALLEST * self._dragged[1]))


def _offset(number: int) -> float:
    obj = bpy.context.active_object
    handles = handles_of(obj) if obj else []
    return value_of(obj, handles[number].name) * _reach(handles[number]) if number < len(handles) else 0.0


def _reach(handle: Handle) -> float:
    """How far a unit of the input takes its handle in the world."""
    return (bpy.context.active_object.matrix_world.to_3x3() @ handle.stride).length or 1.0


def _push_undo(name: str) -> None:
    with bpy.context.temp_override(window=bpy.context.window_manager.windows[0]):
        bpy.ops.ed.undo_push(message=f"Set {name}")
