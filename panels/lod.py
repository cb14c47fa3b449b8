"""The subpanels of Game Assets for levels of detail, and for the export."""

from bpy.types import Context, Object, UILayout

from ..blender import records
from ..blender.assets import switching
from ..blender.units import length_text
from ..operators.asset_export import PRIMITIVA_OT_export_asset
from ..operators.asset_operator import active_product
from ..operators.lod import PRIMITIVA_OT_lod, PRIMITIVA_OT_lod_preview, PRIMITIVA_OT_lod_show
from ..operators.properties import settings_of
from .assets import AssetSubpanel


class PRIMITIVA_PT_lod(AssetSubpanel):
    bl_label = "Levels of Detail"

    def draw(self, context: Context) -> None:
        layout = self.layout
        layout.use_property_split, layout.use_property_decorate = True, False
        layout.operator(PRIMITIVA_OT_lod.bl_idname, icon="MOD_DECIM")
        layout.prop(settings_of(context), "triangles", placeholder="Automatic")
        header, body = layout.panel("primitiva_lod_options", default_closed=True)
        header.label(text="Options")
        for option in PRIMITIVA_OT_lod.declared[1:] if body else ():
            body.prop(settings_of(context), option.name)
        if root := active_product(context, "lod"):
            _draw_levels(layout, context, root)


def _draw_levels(layout: UILayout, context: Context, root: Object) -> None:
    column = layout.column(align=True)
    column.use_property_split = False
    is_shown = not records.value(root, "hid_source")
    column.operator(PRIMITIVA_OT_lod_show.bl_idname, text="Source", depress=is_shown).level = -1
    for number, level in enumerate(switching.levels_of(root)):
        row = column.row(align=True)
        text = f"{number}: {len(level.data.loop_triangles):,}"
        row.operator(PRIMITIVA_OT_lod_show.bl_idname, text=text, depress=level.visible_get()).level = number
        distance = row.row(align=True)
        distance.active = number > 0
        distance.prop(level, f'["{switching.DISTANCE}"]', text="")
        error = records.role_of(level) and records.value(level, "max_error")
        row.label(text=f" ±{length_text(error, context.scene)}" if error else "", translate=False)
    is_on = switching.is_previewing(root)
    layout.operator(PRIMITIVA_OT_lod_preview.bl_idname, icon="CAMERA_DATA", depress=is_on).enable = not is_on


class PRIMITIVA_PT_asset_export(AssetSubpanel):
    bl_label = "Export"
    bl_order = 1  # after all that can be made

    def draw(self, context: Context) -> None:
        self.layout.use_property_split, self.layout.use_property_decorate = True, False
        self.layout.prop(settings_of(context), "target")
        self.layout.operator(PRIMITIVA_OT_export_asset.bl_idname, icon="EXPORT")
