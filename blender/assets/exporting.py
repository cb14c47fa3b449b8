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

from ...detectors.upright import upright
from ...errors import PrimitivaError
from ...formats import robots
from ...formats.obj import shifted_copy
from ...progress import Progress
from ...proxies.asset import Asset
from .. import records
from ..exporting import save_blend
from ..placement import choose_origin
from . import actions, choosing, switching
from .clips import start_first_clip
from .grouping import group_levels
from .moving import apply_modifiers, moved_asset
from .opening import open_source
from .package import Package
from .reading import rigid
from .sending import received
from .skin import armature_of
from .writers import write_package

_MODULES = {
    "lod": ".levels",
    "billboards": ".billboards",
    "colliders": ".colliders",
    "hitboxes": ".hitboxes",
    "rig": ".rig",
    "animated": ".animated",
}


def write(kind: str, result: Any, asset: Asset, settings: dict[str, Any], path: str, progress: Progress) -> list[str]:
    """Build a result over its source, and write it. `settings` are `target` and `with_source`. Gives the warnings."""
    progress(0.0, "Writing")
    suffix = Path(path).suffix.lower()
    if not asset.pivot[:3, 3].any():  # single precision could not resolve map coordinates
        asset.origin = asset.pivot[:3, 3] = choose_origin(asset.points, asset.units)
    far_origin = asset.origin.tolist() if asset.origin.any() else None
    has_own_armature = kind == "animated" or (kind == "rig" and not result.options["bind"])
    animated = suffix == ".blend" or not (suffix == ".obj" or has_own_armature)  # importing animations is slow
    members = open_source(
        asset, keep_units=suffix in (".blend", ".obj"), keep_objects=suffix == ".blend", animated=animated
    )
    product = _module(kind).build(result, asset, members)
    root = product.root
    if suffix != ".blend":
        package = Package(asset.name, suffix, settings["target"], _frame_of(root), far_origin)
        _export(package, members if settings["with_source"] else [], {kind: root}, Path(path))
        if far_origin and suffix == ".obj":  # which can hold them
            shifted_copy(Path(path), Path(path), asset.origin @ upright(asset.up) @ upright("y").T)
        return package.warnings
    if Path(asset.path or "").suffix.lower() != ".blend" and not bpy.context.scene.rigidbody_world:
        start_first_clip(members)  # as its importer does
    if kind == "lod":  # levels stand in for their source, which the other kinds need for further work
        _remove_source(root, members)
    elif kind in ("rig", "animated") and len(asset.triangles):  # these lie exactly on their source
        for member in filter(choosing.may_have_faces, members):
            member.hide_set(True)
            member.hide_render = True
    if far_origin:
        root["primitiva_origin"] = far_origin
    _pack_images()
    bpy.context.view_layer.objects.active = root
    save_blend(root, choosing.parts_of(root), path)
    return product.warnings


def write_objects(objects: dict[str, Any], settings: dict[str, Any], path: str, progress: Progress) -> list[str]:
    """Write what `sending.sent` saved, in metres. `objects` also has `at_origin`."""
    progress(0.0, "Writing")
    members, scene = received(objects), bpy.context.scene
    roots = choosing.products_of(members, scene)
    with_source = (settings["with_source"] or not roots) and not choosing.is_root(members[0])
    with_source &= "rig" not in roots  # its skin is the source
    if chain := roots.get("lod"):
        switching.stop_preview(chain, scene)
        with_source &= not records.value(chain, "has_source")
        for level in switching.levels_of(chain):
            apply_modifiers(level)
    name, pivot = choosing.name_of(members), np.array(_frame_of(next(iter(roots.values()), members[0])))
    matrix = np.diag([*[objects["units"] or 1.0] * 3, 1])
    if objects["at_origin"]:  # it stays turned as it is: an import from a Y-up file stands up only by its rotation
        pivot[:3, :3] = np.eye(3)
        matrix = matrix @ np.linalg.inv(pivot)
    members = moved_asset(members if with_source else [], list(roots.values()), matrix)
    if Path(path).suffix.lower() in robots.WRITES:
        _module("colliders").write_for_simulators(roots.get("colliders"), members, name, Path(path))
        return []
    package = Package(name, Path(path).suffix.lower(), settings["target"], Matrix(rigid(matrix @ pivot).tolist()))
    _export(package, members, roots, Path(path))
    return package.warnings


def _export(package: Package, source: list[Object], roots: dict[str, Object], path: Path) -> None:
    if source:
        package.add_level(package.as_one_mesh(source), 1.0)
    for kind in ("rig", "lod", "billboards"):
        if kind in roots:
            _module(kind).pack(roots[kind], package)
    group_levels(package)
    for kind in ("colliders", "hitboxes", "animated"):  # colliders are named after the finest level
        if kind in roots:
            _module(kind).pack(roots[kind], package)
    try:
        write_package(package, path)
    except OSError as error:
        raise PrimitivaError(str(error.strerror)) from error


def _frame_of(obj: Object) -> Matrix:
    return Matrix(rigid(np.array(obj.matrix_world)).tolist())


def _remove_source(root: Object, members: list[Object]) -> None:
    """Its armature stays. One that has root motion keeps its parents, and carries the levels."""
    armature = armature_of(members)
    carriers = actions.lineage(armature) if armature and actions.moves_itself(armature) else []
    kept = [obj for obj in (root, armature, *carriers) if obj]
    bpy.context.view_layer.update()
    for obj, world in [(obj, obj.matrix_world.copy()) for obj in kept if obj not in carriers]:
        obj.parent, obj.matrix_parent_inverse, obj.matrix_basis = None, Matrix(), world
    if carriers:
        root.parent, root.matrix_parent_inverse = armature, armature.matrix_world.inverted_safe()
    bpy.data.batch_remove(set(bpy.data.objects) - {*kept, *root.children_recursive})
    bpy.data.orphans_purge(do_recursive=True)  # type: ignore[call-arg]


def _module(kind: str) -> Any:
    return import_module(_MODULES[kind], __package__)


def _pack_images() -> None:
    for image in bpy.data.images:
        if image.source == "FILE" and not image.packed_file and not image.library and image.size[0]:
            image.pack()
