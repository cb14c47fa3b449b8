"""The Detect panel: one button, one tolerance, and what came of the last run."""

from bpy.types import Context, Object, UILayout

from ..blender import records
from ..blender.photos import roots as photos
from ..blender.units import length_text
from ..operators.align import PRIMITIVA_OT_align
from ..operators.detail import DETAIL, active_result
from ..operators.detect import PRIMITIVA_OT_detect, draw_options
from ..operators.job_operator import obstacle
from ..operators.properties import settings_of
from .presets import draw_preset_button
from .sidebar import SidebarPanel, fact, paragraph


class PRIMITIVA_PT_detect(SidebarPanel):
    bl_label = "Detect"

    def draw_header_preset(self, context: Context) -> None:
        draw_preset_button(self.layout)

    def draw(self, context: Context) -> None:
        layout, settings = self.layout, settings_of(context)
        layout.use_property_split, layout.use_property_decorate = True, False
        button = layout.row()
        button.scale_y = 1.6
        button.operator(PRIMITIVA_OT_detect.bl_idname, text="Detect", icon="MESH_CYLINDER")
        layout.prop(settings, "tolerance")
        root = active_result(context)
        if reason := obstacle(context):
            paragraph(layout, context, reason, "INFO")
            layout.operator("primitiva.import_scan", icon="IMPORT")
        elif not root and not settings.tolerance:
            paragraph(layout, context, "A tolerance of 0 follows the scan's noise", "INFO")
        if PRIMITIVA_OT_align.obstacle(context) is None:
            layout.operator(PRIMITIVA_OT_align.bl_idname, text="Align to Active", icon="SNAP_ON")
        if root and not photos.root_of(root):
            _draw_result(layout, context, root)


class PRIMITIVA_PT_options(SidebarPanel):
    bl_label = "Options"
    bl_parent_id = "PRIMITIVA_PT_detect"
    bl_options = {"DEFAULT_CLOSED"}

    def draw(self, context: Context) -> None:
        draw_options(self.layout, settings_of(context))


def _draw_result(layout: UILayout, context: Context, root: Object) -> None:
    summary = records.summary(root)
    column = layout.column(align=True)
    given = summary["options"].get("tolerance")
    fact(column, "Used" if given else "Chosen", length_text(summary["tolerance"] * root.scale.x, context.scene))
    if records.value(root, "leaves"):
        column = layout.column(align=True)
        column.enabled = context.mode == "OBJECT"
        column.prop(getattr(context.scene, DETAIL), "share")
        column.prop(getattr(context.scene, DETAIL), "count")
    else:
        fact(column, "Primitives", str(records.value(root, "count")))
    for warning in summary["warnings"]:
        paragraph(layout, context, warning, "ERROR")
    if copy := records.value(root, "copy"):
        layout.prop(copy, "hide_viewport", text="Labelled Scan", invert_checkbox=True, toggle=0)
