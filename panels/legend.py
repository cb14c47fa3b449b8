"""The heat map's legend, in the corner of each 3D view."""

from typing import cast

import bpy
from bpy.types import SpaceView3D

from ..blender.inspection.state import DARK, RAMP, STEPS
from ..blender.units import unit_for
from ..operators.inspection import inspection_of

_MARGIN, _WIDTH, _BAND, _PADDING, _TEXT, _FONT_SIZE = 16, 18, 18, 10, 92, 11  # pixels
_BACKDROP = (0.08, 0.08, 0.08, 0.97)

Color = tuple[float, ...]


def draw_legend() -> None:
    context = bpy.context
    limit, space = inspection_of(context.scene).shown_range, cast("SpaceView3D", context.space_data)
    if not limit or not space.overlay.show_overlays:
        return
    size, unit = unit_for(limit, context.scene)
    labels = [f"{step * limit / size / STEPS:+.4g}" if step else "0" for step in range(-STEPS, STEPS + 1)]
    labels[0], labels[-1] = f"{labels[0]} or less", f"{labels[-1]} or more"
    rows = [(DARK, "Unexplained"), *zip(RAMP, labels, strict=True), (None, f"Deviation{unit and f' ({unit})'}")]
    scale = context.preferences.system.ui_scale
    tools = next(region.width for region in context.area.regions if region.type == "TOOLS")
    left, bottom = tools + _MARGIN * scale, 3 * _MARGIN * scale  # above the redo panel's header
    width, height = _WIDTH + _TEXT + 2 * _PADDING, len(rows) * _BAND + 3 * _PADDING
    _rectangle(left, bottom, width * scale, height * scale, _BACKDROP)
    for number, (color, label) in enumerate(rows):
        apart = _PADDING / 2 * ((number > 0) + (color is None))
        x, y = left + _PADDING * scale, bottom + (_PADDING + number * _BAND + apart) * scale
        if color:
            _rectangle(x, y, _WIDTH * scale, _BAND * scale, (*(byte / 255 for byte in bytes.fromhex(color)), 1.0))
            x += (_WIDTH + _PADDING) * scale
        _text(x, y + (_BAND - _FONT_SIZE + 3) / 2 * scale, label, _FONT_SIZE * scale)


def _rectangle(x: float, y: float, width: float, height: float, color: Color) -> None:
    import gpu
    from gpu_extras.batch import batch_for_shader

    shader = gpu.shader.from_builtin("UNIFORM_COLOR")
    corners = [(x, y), (x + width, y), (x, y + height), (x + width, y + height)]
    gpu.state.blend_set("ALPHA")
    shader.uniform_float("color", color)
    batch_for_shader(shader, "TRI_STRIP", {"pos": corners}).draw(shader)
    gpu.state.blend_set("NONE")


def _text(x: float, y: float, text: str, size: float) -> None:
    import blf

    blf.size(0, size)
    blf.color(0, 0.95, 0.95, 0.95, 1.0)
    blf.position(0, x, y, 0)
    blf.draw(0, text)
