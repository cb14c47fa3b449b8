"""The Photo panel: the photograph to use, what came of it, its scale and its projection."""

import math
from typing import cast

from bpy.types import Context, Object, SpaceView3D, UILayout

from ..blender import records
from ..blender.photos import roots
from ..blender.units import length_text
from ..operators.job_operator import active_object
from ..operators.photos.editing import PRIMITIVA_OT_photo_project, PRIMITIVA_OT_photo_scale
from ..operators.photos.finding import PRIMITIVA_OT_photo
from ..operators.photos.settings import active_photo, chosen_image, draw_options, photo_settings
from .sidebar import SidebarPanel, fact, paragraph


class PRIMITIVA_PT_photo(SidebarPanel):
    bl_label = "Photo"
    bl_options = {"DEFAULT_CLOSED"}

    def draw(self, context: Context) -> None:
        layout, settings = self.layout, photo_settings(context)
        layout.operator(PRIMITIVA_OT_photo.bl_idname, text="Geometry from File...", icon="FILE_IMAGE").browse = True
        column = layout.column(align=True)
        column.prop(settings, "image", text="")
        if image := chosen_image(context):
            column.operator(
                PRIMITIVA_OT_photo.bl_idname, text=f"From {image.name}", icon="VIEW_CAMERA", translate=False
            )
        if not (root := active_photo(context)):
            return
        _draw_findings(layout, context, root)
        _draw_lengths(layout.column(align=True), context, root)
        layout.prop(settings, "live")
        if settings.live and cast("SpaceView3D", context.space_data).shading.type == "SOLID":
            paragraph(layout, context, "It shows in Material Preview and in renders", "INFO")
        layout.operator(PRIMITIVA_OT_photo_project.bl_idname, icon="FILE_REFRESH")


class PRIMITIVA_PT_photo_options(SidebarPanel):
    bl_label = "Options"
    bl_parent_id = "PRIMITIVA_PT_photo"
    bl_options = {"DEFAULT_CLOSED"}

    def draw(self, context: Context) -> None:
        draw_options(self.layout, photo_settings(context))


def _draw_findings(layout: UILayout, context: Context, root: Object) -> None:
    camera = roots.view_of(root)
    angle = math.degrees(2 * math.atan(camera["size"][0] / 2 / camera["focal"]))
    paragraph(layout, context, f"Found {records.value(root, 'found')}", "CHECKMARK")
    fact(layout, "View", f"{angle:.0f}° wide" + " (assumed)" * ("focal" in camera["assumed"]))
    for warning in records.summary(root)["warnings"]:
        paragraph(layout, context, warning, "ERROR")


def _draw_lengths(layout: UILayout, context: Context, root: Object) -> None:
    obj, lengths = active_object(context), {"CAMERA": ("Camera", roots.camera_height(root))}
    if roots.root_of(obj) == root and obj.type == "MESH":
        is_wall = not obj.dimensions.z and abs(obj.matrix_basis[2][1]) > 0.5
        names = ("Width", "Height" if is_wall else "Depth", "Height")
        lengths |= {
            axis: (name, size) for axis, name, size in zip("XYZ", names, obj.dimensions[:], strict=True) if size
        }
    layout.label(text="Scale by a Known Length", icon="DRIVER_DISTANCE")
    for known, (name, length) in lengths.items():
        text = f"{name}: {length_text(length, context.scene)}"
        layout.operator(PRIMITIVA_OT_photo_scale.bl_idname, text=text, translate=False).known = known
    if context.mode == "EDIT_MESH":
        layout.operator(PRIMITIVA_OT_photo_scale.bl_idname, text="Selected Edge").known = "EDGE"
