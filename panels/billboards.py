"""The subpanel of Game Assets for billboard clouds."""

from bpy.types import Context

from ..blender import records
from ..blender.assets import choosing, switching
from ..blender.units import length_text
from ..operators.asset_operator import active_product
from ..operators.billboards import PRIMITIVA_OT_billboards, PRIMITIVA_OT_rebake
from .assets import AssetSubpanel
from .sidebar import fact


class PRIMITIVA_PT_billboards(AssetSubpanel):
    bl_label = "Billboards"

    def draw(self, context: Context) -> None:
        layout = self.layout
        layout.use_property_split, layout.use_property_decorate = True, False
        layout.operator(PRIMITIVA_OT_billboards.bl_idname, icon="MESH_PLANE")
        for option in PRIMITIVA_OT_billboards.declared:
            layout.prop(PRIMITIVA_OT_billboards.settings(context), option.name)
        if root := active_product(context, "billboards"):
            column = layout.column(align=True)
            fact(column, "Planes", str(len(choosing.meshes_of(root))))
            fact(column, "Mean Error", length_text(records.value(root, "mean_error"), context.scene))
            fact(column, "Max Error", length_text(records.value(root, "max_error"), context.scene))
            column.prop(root, f'["{switching.DISTANCE}"]', text="From Distance")
            layout.operator(PRIMITIVA_OT_rebake.bl_idname, icon="RENDER_STILL")
