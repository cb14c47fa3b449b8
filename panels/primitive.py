"""The Primitive and Group panels: the dimensions of the active object, how well it fitted, and its relations."""

from bpy.types import Context, Object, UILayout

from ..blender import records, roster
from ..blender.inputs import draw_inputs, our_modifier
from ..blender.units import length_text
from .sidebar import SidebarPanel, fact

_LISTED = 10  # relations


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
        if root and records.is_current(root, "root") and context.mode == "OBJECT":
            _draw_relations(layout.column(align=True), obj, root)


class PRIMITIVA_PT_group(SidebarPanel):
    bl_label = "Group"

    @classmethod
    def poll(cls, context: Context) -> bool:
        return bool(_groups_of(context.active_object))

    def draw(self, context: Context) -> None:
        layout = self.layout
        layout.use_property_split, layout.use_property_decorate = True, False
        for group in _groups_of(context.active_object):
            layout.label(text=group.name, icon="OUTLINER_OB_GROUP_INSTANCE", translate=False)
            if group.get(roster.DIAMETER) is not None:
                layout.prop(group, f'["{roster.DIAMETER}"]')
            if modifier := our_modifier(group):
                draw_inputs(layout.column(align=True), modifier)
            elif group.type == "MESH":
                layout.column(align=True).prop(group, "dimensions", text="Size")


def _groups_of(obj: Object | None) -> list[Object]:
    return [one for one in (obj, *roster.groups_of(obj)) if records.is_current(one, "group")] if obj else []


def _draw_relations(layout: UILayout, obj: Object, root: Object) -> None:
    from ..blender.relations.listing import relations_of

    for listed in relations_of(obj, root, _LISTED):
        row, more = layout.row(), f" and {len(listed.others) - 1} more" if len(listed.others) > 1 else ""
        row.alert = listed.is_broken
        text = f"{listed.kind.replace('_', ' ').title()}: {listed.others[0].name}{more}"
        row.label(text=text, icon="UNLINKED" if listed.is_broken else "LINKED", translate=False)
