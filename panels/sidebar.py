"""What the panels of the Primitiva tab share."""

import textwrap

from bpy.types import Context, Panel, UILayout

_CHARACTER_PIXELS = 6.3
_MARGIN_PIXELS = 75  # the tabs, the padding and an icon


class SidebarPanel(Panel):
    bl_space_type = "VIEW_3D"
    bl_region_type = "UI"
    bl_category = "Primitiva"


def paragraph(layout: UILayout, context: Context, text: str, icon: str) -> None:
    """Text broken into lines that fit the sidebar, since Blender cuts a long label short."""
    width = (context.region.width / context.preferences.system.ui_scale - _MARGIN_PIXELS) / _CHARACTER_PIXELS
    column = layout.column(align=True)
    column.scale_y = 0.8
    for number, line in enumerate(textwrap.wrap(text, max(int(width), 10))):
        column.label(text=line, icon="BLANK1" if number else icon, translate=False)


def fact(layout: UILayout, name: str, value: str) -> None:
    """A value that cannot be edited, lined up with those that can."""
    row = layout.split(factor=0.4)
    label = row.row()
    label.alignment = "RIGHT"
    label.label(text=name)
    row.label(text=value, translate=False)
