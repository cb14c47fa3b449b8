"""The Game Assets panel, which holds a subpanel for each kind of product."""

from bpy.types import Context

from ..blender.assets import choosing
from .sidebar import SidebarPanel, fact, paragraph


class PRIMITIVA_PT_assets(SidebarPanel):
    bl_label = "Game Assets"
    bl_options = {"DEFAULT_CLOSED"}

    def draw(self, context: Context) -> None:
        members = choosing.chosen_asset(context)
        if not (count := sum(map(choosing.may_have_faces, members))):
            paragraph(self.layout, context, "Select a mesh, or the parent of meshes", "INFO")
            return
        fact(self.layout, "Asset", members[0].name + (f" ({count} objects)" if count > 1 else ""))


class AssetSubpanel(SidebarPanel):
    bl_parent_id = PRIMITIVA_PT_assets.__name__
