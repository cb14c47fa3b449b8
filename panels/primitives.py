"""The Primitives panel: a list of the active result's primitives, and what can be done to the selected ones."""

from fnmatch import fnmatchcase
from typing import Any

import bpy
from bpy.types import Context, Menu, Object, UILayout, UIList

from ..blender import records
from ..blender.photos import roots as photos
from ..blender.sizes import main_size
from ..blender.units import length_text, unit_for
from ..operators.corrections import edits, instant, relating
from ..operators.corrections.correction import chosen_primitives
from ..operators.detail import active_result
from ..operators.properties import settings_of
from .sidebar import SidebarPanel

ICONS = {
    "plane": "MESH_PLANE",
    "cylinder": "MESH_CYLINDER",
    "cone": "MESH_CONE",
    "sphere": "MESH_UVSPHERE",
    "torus": "MESH_TORUS",
    "ellipsoid": "META_ELLIPSOID",
}
_CHOSEN = 1  # one of the bits of a row's flags that Blender leaves to scripts
_ORDERS = {
    "POINTS": lambda obj: -records.fit(obj)["support"],
    "KIND": lambda obj: (records.fit(obj)["kind"], -main_size(obj)),
    "SIZE": lambda obj: -main_size(obj),
    "ERROR": lambda obj: -records.fit(obj)["rms_error"],
}


class PRIMITIVA_UL_primitives(UIList):
    """It is given all the file's objects, and so has no copy of the result that undo or an edit could outdate."""

    def filter_items(self, context: Context, data: Any, property: str) -> Any:  # noqa: A002
        root, objects, pattern = active_result(context), list(data.objects), f"*{self.filter_name.lower()}*"
        order = _ORDERS[getattr(context.scene, instant.LIST).order]
        own = [row for row, obj in enumerate(objects) if records.role_of(obj) == "primitive"]
        own = [row for row in own if records.root_of(objects[row]) == root and _matches(objects[row], pattern)]
        chosen = set(chosen_primitives(context))
        flags, places = [0] * len(objects), [0] * len(objects)
        for row in own:
            flags[row] = self.bitflag_filter_item | _CHOSEN * (objects[row] in chosen)
        rest = [row for row, flag in enumerate(flags) if not flag]
        for place, row in enumerate(sorted(own, key=lambda row: order(objects[row])) + rest):
            places[row] = place
        return flags, places

    def draw_item(  # noqa: PLR0913, PLR0917 - Blender gives these
        self,
        context: Context,
        layout: UILayout,
        data: Any,
        item: Object,
        icon: int,
        active_data: Any,
        active_property: str,
        index: int,
        flt_flag: int,
    ) -> None:
        fit, scale = records.fit(item), records.root_of(item).scale.x
        row = layout.row(align=True)
        is_chosen = bool(flt_flag & _CHOSEN)
        choose = row.operator(
            instant.PRIMITIVA_OT_choose.bl_idname,
            text="",
            icon=ICONS[fit["kind"]],
            emboss=is_chosen,
            depress=is_chosen,
        )
        choose.name, choose.extend = item.name, True
        columns = row.split(factor=0.44, align=True)
        columns.label(text=item.name, translate=False)
        numbers = columns.split(factor=0.68, align=True)
        _number(numbers, length_text(main_size(item) * scale, context.scene))
        _number(numbers, _two_digits(fit["rms_error"] * scale / unit_for(0, context.scene)[0]))
        padlock = "LOCKED" if records.value(item, "is_locked") else "UNLOCKED"
        row.operator(instant.PRIMITIVA_OT_lock.bl_idname, text="", icon=padlock, emboss=False).name = item.name

    def draw_filter(self, context: Context, layout: UILayout) -> None:
        row = layout.row(align=True)
        row.prop(self, "filter_name", text="", icon="VIEWZOOM")
        row.prop(self, "use_filter_sort_reverse", text="", icon="SORT_DESC")


def _matches(obj: Object, pattern: str) -> bool:
    return pattern == "**" or fnmatchcase(f"{obj.name} {records.fit(obj)['kind']}".lower(), pattern)


def _number(layout: UILayout, text: str) -> None:
    cell = layout.row()
    cell.alignment = "RIGHT"
    cell.label(text=text, translate=False)


def _two_digits(number: float) -> str:
    return f"{number:.{(number < 9.95) + (number < 0.995)}f}".removeprefix("0")


class PRIMITIVA_MT_relate(Menu):
    bl_label = "Add Relation"
    bl_description = "Make a relation hold between the selected primitives"

    def draw(self, context: Context) -> None:
        self.layout.operator_context, objects = "INVOKE_DEFAULT", chosen_primitives(context)
        for kind in relating.RELATIONS:
            row = self.layout.row()
            row.enabled = not relating.misfit(kind, objects)
            text = kind.replace("_", " ").title() + "..." * (kind in ("distance", "angle"))
            row.operator(relating.PRIMITIVA_OT_relate.bl_idname, text=text).kind = kind


class PRIMITIVA_PT_primitives(SidebarPanel):
    bl_label = "Primitives"

    @classmethod
    def poll(cls, context: Context) -> bool:
        root = active_result(context)
        return root is not None and not photos.root_of(root)  # which has no points to refit to

    def draw(self, context: Context) -> None:
        layout, holder = self.layout, getattr(context.scene, instant.LIST)
        row = layout.row(align=True)
        for order in ("POINTS", "KIND", "SIZE"):
            row.prop_enum(holder, "order", order)
        row.prop_enum(holder, "order", "ERROR", text=f"Error {unit_for(0, context.scene)[1]}")
        layout.template_list(PRIMITIVA_UL_primitives.__name__, "", bpy.data, "objects", holder, "row", rows=6)
        column = layout.column(align=True)
        row = column.row(align=True)
        row.operator_menu_enum(edits.PRIMITIVA_OT_retype.bl_idname, "kind", text="Retype")
        row.operator(edits.PRIMITIVA_OT_merge.bl_idname)
        row.operator(edits.PRIMITIVA_OT_split.bl_idname)
        row = column.row(align=True)
        for operator in (edits.PRIMITIVA_OT_refit, edits.PRIMITIVA_OT_extend, edits.PRIMITIVA_OT_delete):
            row.operator(operator.bl_idname)
        row = column.row(align=True)
        row.menu(PRIMITIVA_MT_relate.__name__)
        row.operator(instant.PRIMITIVA_OT_select_points.bl_idname)
        row = layout.row(align=True)
        row.operator(relating.PRIMITIVA_OT_regularize.bl_idname)
        row.prop(settings_of(context), "round_to", text="Round")
