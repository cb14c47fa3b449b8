"""Deviations as colours in the solid view: of a mesh's attribute, or of the materials of a cloud's dots."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from bpy.types import Mesh, Object
from numpy.typing import NDArray

from .. import arrays, dots, palette
from ..inputs import our_modifier
from ..labels import COLOR
from ..nodes import Graph, Wire, shared_group
from .state import BRIGHT, DARK, DEVIATION, RAMP, SHADE, STEPS

_COLORS = palette.from_hex("".join((*RAMP, DARK, BRIGHT)))
_RGBA = np.array([[*palette.linear(color), 1.0] for color in _COLORS], np.float32)
_DARK, _BRIGHT, _HIDDEN = len(RAMP), len(RAMP) + 1, -1
_DOT_GROWTH = 2.0  # with no surface behind them, dots must close up or the far side shows through
_WIRED = "primitiva_wired"  # apart from the object's record, which can be replaced or removed meanwhile


class Look(NamedTuple):
    limit: float | None  # the deviation of the ramp's ends; None highlights the unexplained points instead
    hide_explained: bool = False


def paint(obj: Object, values: NDArray[np.float32], domain: str, look: Look) -> None:
    data, has_dots = obj.data, our_modifier(obj) is not None
    if look.limit:
        bands = np.clip(values * np.float32(STEPS / look.limit), -STEPS, STEPS)
        shades = np.fmin(bands + np.float32(STEPS + 0.5), _DARK).astype(np.int32)  # `fmin` replaces NaN
    else:
        shades = np.where(np.isnan(values), _BRIGHT, _HIDDEN if look.hide_explained and has_dots else STEPS)
    if has_dots:
        arrays.write_attribute(data, SHADE, "INT", domain, shades)
        dots.draw_with(obj, shared_group("shaded dots", [dots.RADIUS], _shaded_dots))
    else:  # floats, since Blender converts colours to bytes one by one
        arrays.write_attribute(data, SHADE, "FLOAT_COLOR", domain, _RGBA.take(shades, axis=0))
        if isinstance(data, Mesh):
            data.color_attributes.active_color_name = SHADE
    data.update_tag()


def is_painted(obj: Object) -> bool:
    """New labels make their own colours the active ones."""
    data = obj.data
    shows_labels = isinstance(data, Mesh) and not our_modifier(obj) and data.color_attributes.active_color_name == COLOR
    return SHADE in data.attributes and not shows_labels


def wire(objects: Iterable[Object]) -> None:
    """A primitive would cover the half of its points that lie beneath it."""
    for obj in objects:
        if not obj.get(_WIRED) and obj.display_type == "TEXTURED":
            obj[_WIRED], obj.display_type = True, "WIRE"


def restore(obj: Object) -> None:
    """Undo `paint` or `wire`, if this object has had either."""
    if obj.pop(_WIRED, False):
        obj.display_type = "TEXTURED"
    data = obj.data
    if obj.type not in ("MESH", "POINTCLOUD") or SHADE not in data.attributes or not data.is_editable:
        return
    for name in (name for name in (DEVIATION, SHADE) if name in data.attributes):
        data.attributes.remove(data.attributes[name])
    if our_modifier(obj):
        dots.draw_with(obj, dots.by_label())
    elif isinstance(data, Mesh) and COLOR in data.attributes:
        data.color_attributes.active_color_name = COLOR
    data.update_tag()


def _shaded_dots(graph: Graph, given: dict[str, Wire]) -> Wire:
    materials = {
        shade: palette.shared_material(f"shade {shade}", f"Primitiva Shade {shade + 1:02}", color)
        for shade, color in enumerate(_COLORS)
    }
    shade = graph.wire("GeometryNodeInputNamedAttribute", {"Name": SHADE}, data_type="INT")
    return dots.colored(graph, given | {"Radius": given["Radius"] * _DOT_GROWTH}, shade, materials)
