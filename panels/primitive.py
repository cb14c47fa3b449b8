"""The Primitive and Group panels: the dimensions of the active object, how well it fitted, and its relations."""

from bpy.types import Context, Object, UILayout

from ..blender import records, roster
from ..blender.inputs import draw_inputs, our_modifier
from ..blender.photos import roots as photos
from ..blender.units import length_text
from ..operators.corrections.relating import PRIMITIVA_OT_unrelate
from ..operators.job_operator import active_object
from .dimensions import draw_dimensions, draw_file_units
from .primitives import ICONS
from .sidebar import SidebarPanel, fact, paragraph

_LISTED = 20  # relations


class PRIMITIVA_PT_primitive(SidebarPanel):
    bl_label = "Primitive"

    @classmethod
    def poll(cls, context: Context) -> bool:
        obj = active_object(context)
        return obj is not None and records.is_current(obj, "primitive")

    def draw(self, context: Context) -> None:
        layout, obj = self.layout, active_object(context)
        layout.use_property_split, layout.use_property_decorate = True, False
        fit, root = records.fit(obj), records.root_of(obj)
        layout.label(text=obj.name, icon=ICONS[fit["kind"]], translate=False)
        if records.is_whole(obj.parent):
            paragraph(layout, context, f"Edit it through {obj.parent.name}", "INFO")
        objects = roster.primitive_objects(root) if root and records.is_current(root, "root") else []
        draw_dimensions(layout, context, obj, objects)
        if not photos.root_of(obj):  # which was fitted to no points
            column = layout.column(align=True)
            fact(column, "Support", f"{fit['support']:,}")
            fact(column, "RMS Error", length_text(fit["rms_error"] * (root.scale.x if root else 1.0), context.scene))
        if objects and context.mode == "OBJECT":
            _draw_relations(layout, obj, root)


class PRIMITIVA_PT_group(SidebarPanel):
    bl_label = "Group"

    @classmethod
    def poll(cls, context: Context) -> bool:
        return bool(_groups_of(active_object(context)))

    def draw(self, context: Context) -> None:
        layout = self.layout
        layout.use_property_split, layout.use_property_decorate = True, False
        for group in _groups_of(active_object(context)):
            layout.label(text=group.name, icon="OUTLINER_OB_GROUP_INSTANCE", translate=False)
            if group.get(roster.DIAMETER) is not None:
                layout.prop(group, f'["{roster.DIAMETER}"]')
            if our_modifier(group) or group.get(roster.DIAMETER) is not None:
                draw_file_units(layout, context, group)
            if modifier := our_modifier(group):
                draw_inputs(layout.column(align=True), modifier)
            elif group.type == "MESH":
                layout.column(align=True).prop(group, "dimensions", text="Size")


def _groups_of(obj: Object | None) -> list[Object]:
    return [one for one in (obj, *roster.groups_of(obj)) if records.is_current(one, "group")] if obj else []


def _draw_relations(layout: UILayout, obj: Object, root: Object) -> None:
    from ..blender.relations.listing import relations_of

    header, body = layout.panel("primitiva_relations")
    header.label(text="Relations")
    if not body:
        return
    column, relations = body.column(align=True), relations_of(obj, root, _LISTED)
    for index, listed in enumerate(relations):
        row, more = column.row(align=True), f" +{len(listed.others) - 1}" if len(listed.others) > 1 else ""
        row.alert = listed.is_broken
        text = f"{listed.kind.replace('_', ' ').title()}: {listed.others[0].name}{more}"
        row.label(text=text, icon="UNLINKED" if listed.is_broken else "LINKED", translate=False)
        row.operator(PRIMITIVA_OT_unrelate.bl_idname, text="", icon="X", emboss=False).index = index
    if not relations:
        column.label(text="None")
