"""The Fit panel: one primitive at a time, from a click or a selection."""

from bpy.types import Context

from ..operators.fitting.brush import PLAIN_TOOL, FitTool
from ..operators.fitting.selection import PRIMITIVA_OT_fit
from ..operators.properties import settings_of
from .sidebar import SidebarPanel, paragraph


class PRIMITIVA_PT_fit(SidebarPanel):
    bl_label = "Fit"
    bl_options = {"DEFAULT_CLOSED"}

    def draw(self, context: Context) -> None:
        layout, settings = self.layout, settings_of(context)
        layout.use_property_split, layout.use_property_decorate = True, False
        layout.prop(settings, "kind")
        if context.mode != "OBJECT":
            layout.operator(PRIMITIVA_OT_fit.bl_idname, icon="FACESEL")
            return
        tool = context.workspace.tools.from_space_view3d_mode("OBJECT")
        is_active = bool(tool and tool.idname == FitTool.bl_idname)
        button = layout.operator("wm.tool_set_by_id", text="Click to Fit", icon="BRUSH_DATA", depress=is_active)
        button.name = PLAIN_TOOL if is_active else FitTool.bl_idname
        if is_active:
            layout.prop(settings, "brush_size")
        hint = "Click a surface, or drag over it" if is_active else "Or select faces or points in Edit Mode"
        paragraph(layout, context, hint, "INFO")
