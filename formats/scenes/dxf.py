"""Floor plans as DXF, in metres and site coordinates. Storeys lie over each other, each on layers of its own."""

import math
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from ezdxf import const, zoom
from ezdxf.colors import RGB
from ezdxf.document import Drawing
from ezdxf.enums import TextEntityAlignment
from ezdxf.layouts import Modelspace

from ...detectors.arrays import Floats
from ...proxies.scenes.plans.marks import CAPITAL, NOTE, SMALL, STAR, TICK, Dimension, Figure, Pen, Plan, Text
from ..dxf import written

_STYLE = "PRIMITIVA"
_INK = "#000000"  # left to the program, which draws it white on a dark screen


def write_dxf(plans: Sequence[Plan], site: Floats, path: Path) -> None:
    """The layers of all storeys but the lowest are switched off."""
    with written(path, 1.0) as drawing:
        mm, space = plans[0].scale / 1000, drawing.modelspace()
        _add_styles(drawing, mm)
        for number, plan in enumerate(plans, 1):
            for mark in plan.marks:
                layer = f"{number}_{mark.pen.layer}" if len(plans) > 1 else mark.pen.layer
                if layer not in drawing.layers:
                    _add_layer(drawing, layer, mark.pen, plan, shown=number == 1)
                match mark:
                    case Figure():
                        _add_figure(space, mark, site[:2], layer, mm)
                    case Text():
                        _add_text(space, mark, site[:2], layer)
                    case Dimension():
                        _add_dimension(space, mark, site[:2], layer)
        bounds = np.concatenate([plan.bounds for plan in plans]) + site[:2]
        low, high = bounds.min(axis=0), bounds.max(axis=0)
        if len(plans) > 1:
            hint = "The other storeys are on the layers 2_*, 3_* and so on, which are switched off"
            place = low - site[:2] - (0, 2 * SMALL * mm)
            _add_text(space, Text(NOTE, hint, place, SMALL * mm, centred=False), site[:2], f"1_{NOTE.layer}")
        space.reset_extents((*low, 0), (*high, 0))
        zoom.center(space, (low + high) / 2, (high - low) * 1.1)


def _add_styles(drawing: Drawing, mm: float) -> None:
    drawing.styles.add(_STYLE, font="arial.ttf")
    sizes = {"dimtxt": SMALL * CAPITAL, "dimtsz": TICK / math.sqrt(2), "dimexe": TICK, "dimexo": TICK, "dimgap": 0.8}
    numbers = {"dimdec": 2, "dimdsep": ord("."), "dimzin": 0, "dimlfac": 1, "dimtad": 1, "dimtxsty": _STYLE}
    drawing.dimstyles.add(_STYLE, dxfattribs={name: size * mm for name, size in sizes.items()} | numbers)
    drawing.header["$LWDISPLAY"] = 1


def _add_layer(drawing: Drawing, name: str, pen: Pen, plan: Plan, *, shown: bool) -> None:
    layer = drawing.layers.add(name, lineweight=round(pen.weight * 100))
    layer.description = plan.title[:200]
    if pen.color != _INK:
        layer.rgb = RGB.from_hex(pen.color)
    if not shown:
        layer.off()


def _add_figure(space: Modelspace, figure: Figure, shift: Floats, layer: str, mm: float) -> None:
    pen = figure.pen
    style: dict[str, Any] = {"layer": layer}
    if pen.dashes:
        dash, gap = pen.dashes
        style["linetype"] = name = f"DASHED_{dash * 10:g}_{gap * 10:g}"
        if name not in space.doc.linetypes:
            space.doc.linetypes.add(name, [(dash + gap) * mm, dash * mm, -gap * mm])
    if pen.layer == NOTE.layer and pen.color != _INK:  # in the legend
        style["true_color"] = int(pen.color[1:], 16)
    for loops, closed in figure.strokes():
        rings = [(loop + shift).tolist() for loop in loops]
        if closed and pen.fill and pen.color == _INK:  # what is cut; the pale fills of the rest would glare
            hatch = space.add_hatch(dxfattribs={"layer": layer})
            hatch.rgb = RGB.from_hex(pen.fill)
            for k, ring in enumerate(rings):
                hatch.paths.add_polyline_path(ring, flags=0 if k else const.BOUNDARY_PATH_EXTERNAL)
        for ring in rings:
            space.add_lwpolyline(ring, "xy", close=closed, dxfattribs=style)


def _add_text(space: Modelspace, text: Text, shift: Floats, layer: str) -> None:
    style = {"layer": layer, "style": _STYLE, "height": text.size * CAPITAL, "rotation": math.degrees(text.angle)}
    align = TextEntityAlignment.MIDDLE_CENTER if text.centred else TextEntityAlignment.MIDDLE_LEFT
    space.add_text(_literal(text.text), dxfattribs=style).set_placement(text.place + shift, align=align)


def _add_dimension(space: Modelspace, mark: Dimension, shift: Floats, layer: str) -> None:
    text = "<>" + STAR * mark.text.text.endswith(STAR)  # <> is the length that the program measures
    ends = mark.start + shift, mark.end + shift
    made = space.add_aligned_dim(*ends, mark.offset, text=text, dimstyle=_STYLE, dxfattribs={"layer": layer})
    made.set_location(mark.text.place + shift)
    made.render()


def _literal(text: str) -> str:
    """CAD programs take %%d for a degree sign, %< for a field, ^J for a control character and \\U+0041 for A."""
    text = re.sub(r"\\(?=[UM]\+)", r"\\U+005C", text.replace("^", "^ "), flags=re.IGNORECASE)
    return text.replace("%", "%%%") if re.search("%[%<]", text) else text
