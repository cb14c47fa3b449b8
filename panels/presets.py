"""The presets, which open from the header of the Detect panel."""

from bpy.types import Context, Panel, UILayout

from ..operators.presets import PRIMITIVA_OT_preset_add, PRIMITIVA_OT_preset_apply, PRIMITIVA_OT_preset_remove


class PRIMITIVA_PT_presets(Panel):
    """Blender's own preset menu would run its files as Python."""

    bl_label = "Presets"
    bl_description = "Choose, save or remove a set of options"
    bl_space_type = "PROPERTIES"
    bl_region_type = "HEADER"

    def draw(self, context: Context) -> None:
        from ..formats.presets import stored

        self.layout.emboss = "PULLDOWN_MENU"
        column = self.layout.column(align=True)
        for name in stored():
            row = column.row(align=True)
            row.operator(PRIMITIVA_OT_preset_apply.bl_idname, text=name, translate=False).name = name
            row.operator(PRIMITIVA_OT_preset_remove.bl_idname, text="", icon="REMOVE").name = name
        column.operator(PRIMITIVA_OT_preset_add.bl_idname, text="Add Preset...", icon="ADD")


def draw_preset_button(layout: UILayout) -> None:
    layout.emboss = "NONE"
    layout.popover(PRIMITIVA_PT_presets.__name__, text="", icon="PRESET")
