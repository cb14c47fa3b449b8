"""Opening the file that an asset is in. It replaces the open file, so it runs in a scratch Blender only."""

from dataclasses import replace
from pathlib import Path

import bpy
import numpy as np
from bpy.types import Object
from mathutils import Matrix

from ...errors import PrimitivaError
from ...formats.axes import upright
from ...formats.gltf_document import copy_without_animations
from ...progress import Progress
from ...proxies.asset import Asset, placed
from .. import importing
from ..units import scene_units
from . import choosing
from .materials import material_for
from .meshes import new_mesh
from .products import to_scene
from .reading import read_asset
from .skin import bind


def read(path: str, wanted: dict[str, bool], progress: Progress) -> Asset:
    """The job that reads a file as an asset, in the file's own axes. `wanted` are the keywords of `read_asset`."""
    progress(0.0, "Reading")
    members, units, up = _open(Path(path))
    asset = placed(read_asset(members, **wanted), _turn(up).T[None])
    meshes = [obj for obj in members if choosing.may_have_faces(obj)]
    name = meshes[0].name if len(meshes) == 1 and up == "z" else Path(path).stem
    return replace(asset, name=name, pivot=np.eye(4), units=units, up=up, path=path)


def open_source(asset: Asset, keep_units: bool) -> list[Object]:
    """Make the scene hold the asset with Z up, from its file if it has one, and give its objects.

    The scene is in metres, or with `keep_units` in those of the asset.
    """
    members, units, up = _open(Path(asset.path)) if asset.path and Path(asset.path).is_file() else ([], None, None)
    if not members:
        bpy.ops.wm.read_homefile(use_empty=True)
    scene = bpy.context.scene
    if not (keep_units and asset.units == units):
        scene.unit_settings.system = "METRIC"
        scene.unit_settings.scale_length = asset.units or 1.0 if keep_units else 1.0
    if members:
        move_scene(to_scene(asset.units, asset.up) @ _turn(up).T)
    return members or [_new_source(asset)]


def move_scene(matrix: np.ndarray) -> None:
    if not np.allclose(matrix, np.eye(4), rtol=0, atol=1e-9):
        carrier = bpy.data.objects.new("Scene", None)  # a parent keeps shear, which an object's own transform cannot
        for obj in [obj for obj in bpy.context.scene.objects if obj.parent is None]:
            obj.parent, obj.matrix_parent_inverse = carrier, Matrix(matrix.tolist())
        bpy.context.scene.collection.objects.link(carrier)
    bpy.context.view_layer.update()


def _open(path: Path) -> tuple[list[Object], float | None, str]:
    """The asset's objects, the file's units, and its up axis."""
    suffix = path.suffix.lower()
    if suffix in importing.OPENERS:
        importing.OPENERS[suffix](path)
        units, up = scene_units(bpy.context.scene), "z"
    else:
        _import(path)
        units, up = None if suffix == ".obj" else 1.0, "y"
    members = choosing.whole_scene(bpy.context.scene)
    if not any(map(choosing.may_have_faces, members)):
        raise PrimitivaError("it has no visible mesh")
    return members, units, up


def _import(path: Path) -> None:
    bpy.ops.wm.read_homefile(use_empty=True)
    try:
        if path.suffix.lower() == ".obj":
            bpy.ops.wm.obj_import(filepath=str(path))
        else:  # animations take most of the time of an import, and would pose the asset
            still = copy_without_animations(path, Path(bpy.app.tempdir))
            bpy.ops.import_scene.gltf(filepath=str(still), disable_bone_shape=True)
    except RuntimeError as error:
        raise PrimitivaError(f"Blender cannot import it ({importing.reason(error)})") from error


def _turn(up: str | None) -> np.ndarray:
    matrix = np.eye(4)
    matrix[:3, :3] = upright(up).T
    return matrix


def _new_source(asset: Asset) -> Object:
    convert = to_scene(asset.units, asset.up)
    to_local = convert @ np.linalg.inv(asset.pivot)
    mesh = new_mesh(placed(asset, to_local[None]), asset.name, [material_for(one) for one in asset.materials])
    obj = bpy.data.objects.new(asset.name, mesh)
    obj.matrix_basis = Matrix((convert @ np.linalg.inv(to_local)).tolist())
    bpy.context.scene.collection.objects.link(obj)
    bind(obj, asset, None)
    bpy.context.view_layer.update()
    return obj
