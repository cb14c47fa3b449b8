"""The Solid panel: one button, what came of the last run, and the ways out."""

import json

import bpy
from bpy.types import Context, Object, UILayout

from ..blender import records
from ..blender.inputs import draw_inputs, our_modifier
from ..blender.solids import roots
from ..operators.job_operator import active_object
from ..operators.properties import settings_of
from ..operators.solid import PRIMITIVA_OT_solid, PRIMITIVA_OT_solid_history, active_solid, starts_from_primitives
from ..operators.solid_export import PRIMITIVA_OT_export_dxf, PRIMITIVA_OT_export_step
from .sidebar import SidebarPanel, fact, paragraph


class PRIMITIVA_PT_solid(SidebarPanel):
    bl_label = "Solid"
    bl_options = {"DEFAULT_CLOSED"}

    def draw(self, context: Context) -> None:
        layout = self.layout
        layout.use_property_split, layout.use_property_decorate = True, False
        text = (
            "Make Solid from Primitives"
            if starts_from_primitives(context, settings_of(context).tolerance)
            else "Make Solid"
        )
        layout.operator(PRIMITIVA_OT_solid.bl_idname, text=text, icon="MESH_CUBE")
        layout.prop(settings_of(context), "segments")
        layout.prop(settings_of(context), "closure")
        if root := active_solid(context):
            _draw_solid(layout, context, root)
        row = layout.row(align=True)
        row.operator(PRIMITIVA_OT_export_step.bl_idname, text="STEP", icon="EXPORT")
        row.operator(PRIMITIVA_OT_export_dxf.bl_idname, text="DXF", icon="EXPORT")


def _draw_solid(layout: UILayout, context: Context, root: Object) -> None:
    facts = json.loads(records.value(root, "facts"))
    column = layout.column(align=True)
    for name, key in (("Faces", "faces"), ("Inferred", "inferred"), ("Free-Form", "free_form"), ("Steps", "steps")):
        if facts[key]:
            fact(column, name, f"{facts[key]:,}")
    fact(column, "Volume", _volume_text(facts["volume"], root, context))
    for warning in facts["warnings"]:
        paragraph(layout, context, warning, "ERROR")
    if history := roots.layer_of(root, "History"):
        text = "Edit History" if history.hide_viewport else "Show Mesh"
        layout.operator(PRIMITIVA_OT_solid_history.bl_idname, text=text, icon="MOD_BOOLEAN")
    elif facts["no_history"]:
        paragraph(layout, context, f"No history: {facts['no_history']}", "INFO")
    obj = active_object(context)
    step = obj.parent if roots.part_of(obj) == "sketch" else obj
    if roots.part_of(step) == "step" and (modifier := our_modifier(step)):
        layout.label(text=step.name, icon="OBJECT_DATA", translate=False)
        draw_inputs(layout.column(align=True), modifier)


def _volume_text(volume: float | None, root: Object, context: Context) -> str:
    if volume is None:
        return "None: it is open"
    volume *= abs(root.matrix_world.determinant())
    settings = context.scene.unit_settings
    if settings.system == "NONE":
        return f"{volume:.5g}"
    return bpy.utils.units.to_string(settings.system, "VOLUME", volume * settings.scale_length**3, precision=5)
