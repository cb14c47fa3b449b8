"""The jobs that write an asset's products to a file. They replace the open file, so they run in a scratch Blender.

Each kind of product has a module in `_MODULES`, with two functions:

- `build(result, asset, members) -> Product` puts a result in the scene, as its operator does;
- `pack(root, package)` adds the parts, as they now are, to a `Package`.
"""

from importlib import import_module
from pathlib import Path
from typing import Any

import bpy
import numpy as np
from bpy.types import Object
from mathutils import Matrix

from ...errors import PrimitivaError
from ...progress import Progress
from ...proxies.asset import Asset
from .. import records
from ..exporting import save_blend
from ..placement import choose_origin
from . import choosing, switching
from .grouping import group_levels
from .opening import move_scene, open_source
from .package import Package
from .reading import rigid
from .sending import received
from .skin import armature_of
from .writers import write_package

_MODULES = {"lod": ".levels", "billboards": ".billboards", "colliders": ".colliders"}


def write(kind: str, result: Any, asset: Asset, settings: dict[str, Any], path: str, progress: Progress) -> list[str]:
    """Build a result over its source, and write it. `settings` are `target` and `with_source`. Gives the warnings."""
    progress(0.0, "Writing")
    suffix = Path(path).suffix.lower()
    if not asset.pivot[:3, 3].any():  # single precision could not resolve map coordinates
        asset.pivot[:3, 3] = choose_origin(asset.points, asset.units)
    members = open_source(asset, keep_units=suffix in (".blend", ".obj"))
    product = _module(kind).build(result, asset, members)
    root = product.root
    if suffix != ".blend":
        return _export(asset.name, members, {kind: root}, Path(path), **settings)
    if kind == "lod":  # levels stand in for their source, which the other kinds need for further work
        _remove_source(root, members)
    _pack_images()
    bpy.context.view_layer.objects.active = root
    save_blend(root, choosing.parts_of(root), path)
    return product.warnings


def write_objects(objects: dict[str, Any], settings: dict[str, Any], path: str, progress: Progress) -> list[str]:
    """Write what `sending.sent` saved, in metres. `objects` also has `at_origin`."""
    progress(0.0, "Writing")
    members, scene = received(objects), bpy.context.scene
    roots = choosing.products_of(members, scene)
    if "lod" in roots:
        switching.stop_preview(roots["lod"], scene)
        settings["with_source"] &= not records.value(roots["lod"], "has_source")
    shift = np.linalg.inv(np.array(_pivot(members, roots))) if objects["at_origin"] else np.eye(4)
    move_scene(np.diag([*[objects["units"] or 1.0] * 3, 1]) @ shift)
    return _export(members[0].name, members, roots, Path(path), **settings)


def _export(
    name: str, members: list[Object], roots: dict[str, Object], path: Path, target: str | None, with_source: bool
) -> list[str]:
    package = Package(name, path.suffix.lower(), target, _pivot(members, roots), members)
    if with_source or not roots:
        package.add_level(package.as_one_mesh(members), 1.0)
    for kind in ("lod", "billboards"):
        if kind in roots:
            _module(kind).pack(roots[kind], package)
    group_levels(package)
    if "colliders" in roots:  # they are named after the finest level
        _module("colliders").pack(roots["colliders"], package)
    try:
        write_package(package, path)
    except OSError as error:
        raise PrimitivaError(str(error.strerror)) from error
    return package.warnings


def _pivot(members: list[Object], roots: dict[str, Object]) -> Matrix:
    return Matrix(rigid(np.array(next(iter(roots.values()), members[0]).matrix_world)).tolist())


def _remove_source(root: Object, members: list[Object]) -> None:
    """Its armature stays."""
    kept = [obj for obj in (root, armature_of(members)) if obj]
    for obj, world in [(obj, obj.matrix_world.copy()) for obj in kept]:
        obj.parent, obj.matrix_parent_inverse, obj.matrix_basis = None, Matrix(), world
    bpy.data.batch_remove(set(bpy.data.objects) - {*kept, *root.children_recursive})
    bpy.data.orphans_purge(do_recursive=True)  # type: ignore[call-arg]


def _module(kind: str) -> Any:
    return import_module(_MODULES[kind], __package__)


def _pack_images() -> None:
    for image in bpy.data.images:
        if image.source == "FILE" and not image.packed_file and not image.library and image.size[0]:
            image.pack()
