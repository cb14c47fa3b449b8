"""The Inspect panel: how the scan is shown, how well a primitive fits now, and what lies between two."""

import math
from typing import TYPE_CHECKING

from bpy.types import Context, Object, UILayout

from ..blender import records
from ..blender.choosing import chosen
from ..blender.inputs import our_modifier
from ..blender.inspection.state import shown_by
from ..blender.units import length_text, measured_text
from ..operators.detail import active_result
from ..operators.inspection import NO_RESULT, PRIMITIVA_OT_export_csv, PRIMITIVA_OT_split_unexplained, inspection_of
from ..operators.stepping import is_busy
from .sidebar import SidebarPanel, fact, paragraph

if TYPE_CHECKING:
    from ..detectors.model import Primitive

_MOST_CHOSEN = 20  # primitives, which are read anew for each redraw


class PRIMITIVA_PT_inspect(SidebarPanel):
    bl_label = "Inspect"
    bl_options = {"DEFAULT_CLOSED"}

    def draw(self, context: Context) -> None:
        layout, root = self.layout, active_result(context)
        layout.use_property_split, layout.use_property_decorate = True, False
        _draw_view(layout, context, root)
        if root and not is_busy():
            _draw_selected(layout, context, root)
        column = layout.column(align=True)
        column.operator(PRIMITIVA_OT_split_unexplained.bl_idname, icon="DUPLICATE")
        column.operator(PRIMITIVA_OT_export_csv.bl_idname, icon="EXPORT")


def _draw_view(layout: UILayout, context: Context, root: Object | None) -> None:
    settings, shown = inspection_of(context.scene), root and shown_by(root)
    layout.column().prop(settings, "view", expand=True)
    if settings.view == "DEVIATION":
        layout.prop(settings, "range")
        if settings.shown_range and not settings.range:
            fact(layout, "Chosen", length_text(settings.shown_range, context.scene))
    elif settings.view == "UNEXPLAINED" and shown and our_modifier(shown):
        layout.prop(settings, "hide_explained")
    if not shown:
        paragraph(layout, context, "This result's scan is gone" if root else NO_RESULT, "INFO")


def _draw_selected(layout: UILayout, context: Context, root: Object) -> None:
    objects = chosen(root, context.view_layer)
    if not 0 < len(objects) <= _MOST_CHOSEN:
        paragraph(layout, context, "Select a primitive for its error, or two to measure between them", "INFO")
        return
    from ..blender.inspection.current import current_primitives

    primitives, box = current_primitives(root, objects), layout.box().column(align=True)
    title = f"{len(objects)} primitives" if len(objects) > 2 else " and ".join(obj.name for obj in objects)
    box.label(text=title, translate=False)
    if unread := next((obj for obj in objects if obj not in primitives), None):
        reason = "is in Edit Mode" if unread.mode == "EDIT" else "no longer has the shape of its kind"
        paragraph(box, context, f"{unread.name} {reason}", "ERROR")
    elif len(objects) == 2:
        _draw_between(box, context, root, primitives)
    else:
        _draw_error(box, context, root, [*primitives.values()])


def _draw_error(layout: UILayout, context: Context, root: Object, primitives: "list[Primitive]") -> None:
    from ..blender.inspection.scan import scan_of

    scan = scan_of(root)
    errors = scan.errors(primitives) if scan else {}
    if not errors:
        paragraph(layout, context, "None of its points are shown", "INFO")
    scale = abs(root.scale.x)
    for name, value in errors.items():
        fact(
            layout,
            name,
            measured_text(value * scale, errors["RMS Error"] * scale / 10, context.scene, with_error=False),
        )


def _draw_between(layout: UILayout, context: Context, root: Object, primitives: "dict[Object, Primitive]") -> None:
    from ..detectors.inspection.measuring import measure

    fits = {obj: records.fit(obj) for obj in primitives}  # standard errors are those of the fits, and no edit has any
    is_fitted = all(one.parameters.items() <= fits[obj].items() for obj, one in primitives.items())
    scale = abs(root.scale.x)
    for name, found in measure(*primitives.values()).items():
        error = found.standard_error if is_fitted else None
        if name == "angle":
            text = f"{math.degrees(found.value):.3f}°" + (f" ± {math.degrees(error):.3f}" if error else "")
        else:
            text = measured_text(found.value * scale, error and error * scale, context.scene)
        fact(layout, name.replace("_", " ").title().replace(" To ", " to "), text)
