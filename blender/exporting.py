"""The job that writes a result to a file. It replaces the open file, so it runs in a scratch Blender only."""

from dataclasses import replace
from pathlib import Path

import bpy
import numpy as np
from bpy.types import Object
from mathutils import Vector

from ..detectors.model import Model
from ..errors import PrimitivaError
from ..formats import mesh_files
from ..formats.capture import Capture, check_labels
from ..formats.mesh_files import Patch
from ..progress import Progress
from . import arrays, palette, records, viewport
from .placement import origin_of
from .preview.picture import write_preview
from .results import build_result, primitive_objects
from .suffixes import BY_TARGET


def write(model: Model, capture: Capture | None, path: str, name: str, progress: Progress) -> None:
    progress(0.0, "Writing")
    suffix = Path(path).suffix.lower()
    if capture and suffix in (".blend", ".png"):
        check_labels(model, capture)
    bpy.ops.wm.read_homefile(use_empty=True)
    if suffix == ".blend":
        root = build_result(model, name, capture)
    else:  # the other formats have a mesh for each primitive, and nothing live
        root = build_result(replace(model, relations=[], groups=[]), name)
    try:
        if suffix == ".png":
            write_preview(model, capture, _patches(root, model), Path(path))
        elif suffix in mesh_files.WRITERS:
            patches = [patch._replace(points=model.aligned(patch.points)) for patch in _patches(root, model)]
            mesh_files.write(patches, model.up, Path(path))
        elif suffix == ".blend":
            bpy.context.view_layer.objects.active = records.value(root, "copy") or root
            viewport.show_colors(root, bpy.data.screens)
            save_blend(root, primitive_objects(root), path)
        else:
            EXPORTERS[suffix](root, path)
    except OSError as error:
        raise PrimitivaError(str(error.strerror)) from error


def _patches(root: Object, model: Model) -> list[Patch]:
    """Each primitive as triangles, in the input's coordinates."""
    patches = []
    for obj, primitive in zip(primitive_objects(root), model.primitives, strict=True):
        points = arrays.positions(obj.data) @ np.array(primitive.extent.axes) + primitive.extent.origin
        color = palette.COLORS[palette.color_index(primitive.id)]
        patches.append(Patch(obj.name, points, arrays.triangles(obj.data), color))
    return patches


def save_blend(root: Object, framed: list[Object], path: str) -> None:
    if root.scale.x != 1:
        # The dimensions under the root are in the input's units, and Blender would label them as metres.
        bpy.context.scene.unit_settings.system = "NONE"
    _frame_views(framed)
    bpy.context.preferences.filepaths.file_preview_type = "NONE"
    bpy.ops.wm.save_as_mainfile(filepath=path, compress=True)


def _frame_views(objects: list[Object]) -> None:
    bpy.context.view_layer.update()
    boxes = [obj.matrix_world @ Vector(corner) for obj in objects for corner in obj.bound_box]
    if not boxes:
        return
    low, high = np.percentile(np.array(boxes), [2, 98], axis=0)
    size = float(np.linalg.norm(high - low)) or 1.0
    for view in viewport.views(bpy.data.screens):
        view.region_3d.view_location = ((low + high) / 2).tolist()
        view.region_3d.view_distance = 1.5 * size
        view.clip_start, view.clip_end = size / 500, size * 200


def _keep_only_origin(root: Object) -> None:
    """Exporters write custom properties. Of ours, only a far origin means anything outside Blender."""
    origin = origin_of(root) * (records.role_of(root) == "scene" or not records.summary(root).get("alignment"))
    for block in (*bpy.data.objects, *bpy.data.meshes, *bpy.data.materials):
        block.pop(records.KEY, None)
    if origin.any():
        root["primitiva_origin"] = origin.tolist()


def _export_glb(root: Object, path: str) -> None:
    _keep_only_origin(root)
    bpy.ops.export_scene.gltf(
        filepath=path, export_format="GLB", export_extras=True, export_animations=False, export_cameras=True
    )


def _export_fbx(root: Object, path: str) -> None:
    _keep_only_origin(root)
    bpy.ops.export_scene.fbx(
        filepath=path,
        use_custom_props=True,
        use_mesh_modifiers=False,
        bake_anim=False,
        path_mode="COPY",
        embed_textures=True,
    )


def _export_usd(root: Object, path: str) -> None:
    if not bpy.app.build_options.usd:
        raise PrimitivaError("this Blender was built without USD")
    _keep_only_origin(root)
    bpy.ops.wm.usd_export(
        filepath=path, convert_world_material=False, root_prim_path="/root", export_textures_mode="KEEP"
    )


EXPORTERS = {".fbx": _export_fbx, ".glb": _export_glb, **dict.fromkeys(BY_TARGET["usd"], _export_usd)}
