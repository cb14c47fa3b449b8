"""The Scene panel: one button, what came of it, the active element, the library and the ways out."""

import math

from bpy.types import Context, Object, UILayout

from ..blender.scenes import roots
from ..blender.units import metres_text, square_metres_text
from ..operators.job_operator import active_object, active_source, obstacle
from ..operators.scenes.editing import PRIMITIVA_OT_scene_level, PRIMITIVA_OT_scene_reading
from ..operators.scenes.exporting import FORMATS, PRIMITIVA_OT_export_scene
from ..operators.scenes.finding import PRIMITIVA_OT_scene, draw_options
from ..operators.scenes.settings import active_scene, scene_settings
from ..operators.scenes.training import PRIMITIVA_OT_scene_forget, PRIMITIVA_OT_scene_train
from .sidebar import SidebarPanel, fact, paragraph

_LEVEL = math.radians(0.5)
_SIZES = {"wall": ("Length", "Thickness", "Height"), "opening": ("Width", None, "Height"), "surface": ()}
_HINTS = {
    "wall": "Move, turn or scale it: its rooms and neighbours follow",
    "opening": "Move or scale it: its hole follows",
}


class PRIMITIVA_PT_scene(SidebarPanel):
    bl_label = "Scene"
    bl_options = {"DEFAULT_CLOSED"}

    def draw(self, context: Context) -> None:
        layout = self.layout
        layout.operator(PRIMITIVA_OT_scene.bl_idname, text="Find Rooms and Objects", icon="HOME")
        if reason := obstacle(context):
            paragraph(layout, context, reason, "INFO")
        else:  # after training, the active object is an example
            fact(layout, "Scan", active_source(context).name)
        if not (root := active_scene(context)):
            return
        _draw_frame(layout, context, root)
        switches = layout.grid_flow(row_major=True, columns=2, even_columns=True, align=True)
        for name in ("scan", "boxes", "ceilings", "dimensions", "graph"):
            switches.prop(scene_settings(context), f"show_{name}", toggle=True)
        if roots.graph_of(root):
            paragraph(layout, context, roots.GRAPH_LEGEND, "INFO")
        if roots.type_of(obj := active_object(context)):
            _draw_element(layout.box(), context, obj)
        layout.label(text="Export", icon="EXPORT")
        row = layout.row(align=True)
        for name in FORMATS:
            row.operator(PRIMITIVA_OT_export_scene.bl_idname, text=name).format = name


class _SceneSubpanel(SidebarPanel):
    bl_parent_id = "PRIMITIVA_PT_scene"
    bl_options = {"DEFAULT_CLOSED"}


class PRIMITIVA_PT_scene_options(_SceneSubpanel):
    bl_label = "Options"

    def draw(self, context: Context) -> None:
        draw_options(self.layout, scene_settings(context), context)


class PRIMITIVA_PT_scene_classes(_SceneSubpanel):
    bl_label = "Trained Classes"

    def draw(self, context: Context) -> None:
        layout, classes = self.layout, roots.trained_classes()
        layout.operator(PRIMITIVA_OT_scene_train.bl_idname, icon="ADD")
        for name, examples in classes.items():
            row = layout.row()
            row.label(text=f"{name} ({len(examples)})", icon="MESH_DATA", translate=False)
            row.operator(PRIMITIVA_OT_scene_forget.bl_idname, text="", icon="X", emboss=False).name = name
        if not classes and not scene_settings(context).library:
            paragraph(layout, context, "With no class and no library folder, built-in furniture is recognised", "INFO")


def _draw_frame(layout: UILayout, context: Context, root: Object) -> None:
    facts, up = roots.facts(root), root.matrix_world.col[2].xyz.normalized()
    axis = max(range(3), key=lambda index: abs(up[index]))
    tilt = math.acos(min(abs(up[axis]), 1))
    text = f"{'-' if up[axis] < 0 else '+'}{'XYZ'[axis]}" + f", tilted {math.degrees(tilt):.1f}°" * (tilt > _LEVEL)
    paragraph(layout, context, f"Found {facts['found']}", "CHECKMARK")
    fact(layout, "Up", text + " (assumed)" * ("up" in facts["frame"]["assumed"]))
    if up.z < math.cos(_LEVEL):
        layout.operator(PRIMITIVA_OT_scene_level.bl_idname, icon="ORIENTATION_GLOBAL")
    for warning in facts["warnings"]:
        paragraph(layout, context, warning, "ERROR")


def _draw_element(layout: UILayout, context: Context, obj: Object) -> None:
    group, scene = roots.group(obj), context.scene
    layout.use_property_split, layout.use_property_decorate = True, False
    column = layout.column(align=True)
    column.prop(obj, "name", text="Label")
    if group["type"] == "item" and obj.get("kind") is not None:
        column.prop(obj, '["kind"]', text="Class")
    column = layout.column(align=True)
    fact(column, "Confidence", f"{group['confidence']:.0%}")
    for name, length in zip(_SIZES.get(group["type"], ("Width", "Depth", "Height")), roots.size_of(obj), strict=False):
        if name:
            fact(column, name, metres_text(length, scene))
    if area := obj.get("area"):
        fact(column, "Area", square_metres_text(area, scene))
    if assumed := obj.get("assumed"):
        paragraph(layout, context, f"Assumed, not measured: {assumed}", "QUESTION")
    if readings := group.get("readings"):
        row = layout.row(align=True)
        row.operator(PRIMITIVA_OT_scene_reading.bl_idname, text="", icon="TRIA_LEFT").step = -1
        row.operator(PRIMITIVA_OT_scene_reading.bl_idname, text="", icon="TRIA_RIGHT").step = 1
        row.label(text=f"  Reading {group['reading'] + 1} of {len(readings)}")
    if hint := _HINTS.get(group["type"]):
        paragraph(layout, context, hint, "INFO")
