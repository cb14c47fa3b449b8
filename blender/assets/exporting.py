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

from ...errors import PrimitivaError
from ...progress import Progress
from ...proxies.asset import Asset
from ..exporting import save_blend
from . import choosing
from .grouping import group_levels
from .opening import open_source
from .package import Package
from .products import Product
from .reading import read_asset
from .skin import armature_of
from .writers import write_package

_MODULES = {"lod": ".levels", "billboards": ".billboards", "colliders": ".colliders"}  # in the order of packing


def write(kind: str, result: Any, asset: Asset, settings: dict[str, Any], path: str, progress: Progress) -> list[str]:
    """Build a result over its source, and write it. `settings` are `target` and `with_source`. Gives the warnings."""
    progress(0.0, "Writing")
    suffix = Path(path).suffix.lower()
    members = open_source(asset, keep_units=suffix in (".blend", ".obj"))
    product = _module(kind).build(result, asset, members)
    if suffix != ".blend":
        return _export(asset.name, members, {kind: product.root}, Path(path), **settings)
    _pack_images()
    bpy.context.view_layer.objects.active = product.root
    save_blend(product.root, choosing.parts_of(product.root), path)
    return product.warnings


def _export(
    name: str, members: list[Object], roots: dict[str, Object], path: Path, target: str | None, with_source: bool
) -> list[str]:
    pivot = next(iter(roots.values())).matrix_world.copy()
    package = Package(name, path.suffix.lower(), target, pivot, armature_of(members))
    if with_source:
        package.add_level(_as_one_mesh(members, package), 1.0)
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


def _as_one_mesh(members: list[Object], package: Package) -> Object:
    asset = read_asset(members, textures=False, skin=True)
    asset.pivot = np.array(package.pivot, np.float64)
    return Product("source", asset, members).add_mesh(package.name, asset)


def _module(kind: str) -> Any:
    return import_module(_MODULES[kind], __package__)


def _pack_images() -> None:
    for image in bpy.data.images:
        if image.source == "FILE" and not image.packed_file and not image.library and image.size[0]:
            image.pack()
