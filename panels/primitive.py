"""The Primitive panel: the dimensions of the active primitive, and how well it fitted."""

from bpy.types import Context

from ..blender import records
from ..blender.inputs import draw_inputs, our_modifier
from ..blender.units import length_text
from .sidebar import SidebarPanel, fact


class PRIMITIVA_PT_primitive(SidebarPanel):
    bl_label = "Primitive"

    @classmethod
    def poll(cls, context: Context) -> bool:
        obj = context.active_object
        return obj is not None and records.is_current(obj, "primitive")

    def draw(self, context: Context) -> None:
        layout, obj = self.layout, context.active_object
        layout.use_property_split, layout.use_property_decorate = True, False
        layout.label(text=obj.name, icon="OBJECT_DATA", translate=False)
        if modifier := our_modifier(obj):
            draw_inputs(layout.column(align=True), modifier)
        fit, root = records.fit(obj), records.root_of(obj)
        column = layout.column(align=True)
        fact(column, "Support", f"{fit['support']:,}")
        fact(column, "RMS Error", length_text(fit["rms_error"] * (root.scale.x if root else 1.0), context.scene))
