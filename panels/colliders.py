"""The subpanel of Game Assets for colliders."""

from bpy.types import Context

from ..blender import records
from ..blender.assets import choosing
from ..blender.inputs import draw_inputs, our_modifier
from ..blender.units import length_text
from ..operators.asset_operator import active_product
from ..operators.colliders import COLLIDER_SETTINGS, PRIMITIVA_OT_colliders
from .assets import AssetSubpanel
from .sidebar import fact


class PRIMITIVA_PT_colliders(AssetSubpanel):
    bl_label = "Colliders"

    def draw(self, context: Context) -> None:
        layout, settings = self.layout, getattr(context.scene, COLLIDER_SETTINGS)
        layout.use_property_split, layout.use_property_decorate = True, False
        layout.operator(PRIMITIVA_OT_colliders.bl_idname, icon="MESH_CAPSULE")
        layout.prop(settings, "count")
        layout.prop(settings, "inside")
        enclosing = layout.column()
        enclosing.active = not settings.inside
        for name in ("overshoot", "kinds", "rigid_body"):
            enclosing.prop(settings, name)
        root, active = active_product(context, "colliders"), context.active_object
        if root and not records.value(root, "inside"):
            fact(layout, "Reached", length_text(records.value(root, "overshoot"), context.scene))
        if root and choosing.root_of(active) == root and (modifier := our_modifier(active)):
            draw_inputs(layout.column(align=True), modifier)
