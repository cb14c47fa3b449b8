"""Putting levels, billboards or colliders in the scene, in place of the earlier ones."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

import bpy
import numpy as np
from bpy.types import ID, Object
from mathutils import Matrix

from ...detectors.arrays import Floats
from ...detectors.upright import upright
from ...proxies.asset import Asset, Material, placed
from .. import records
from ..results import all_or_nothing
from ..units import scene_units
from . import choosing, switching
from .materials import material_for
from .meshes import new_mesh
from .skin import armature_of, bind

_TITLES = {"hitboxes": "HitBoxes", "lod": "LODs"}


def upright_matrix(up: str | None) -> Floats:
    """It turns an input so that Z is up."""
    matrix = np.eye(4)
    matrix[:3, :3] = upright(up).T
    return matrix


def to_scene(asset: Asset) -> Floats:
    """The matrix from an asset's coordinates to the scene's."""
    matrix = upright_matrix(asset.up)
    matrix[:3, :3] *= asset.units / (scene_units(bpy.context.scene) or 1.0) if asset.units else 1.0
    matrix[:3, 3] = -matrix[:3, :3] @ asset.origin
    return matrix


class Product:
    """A root at the asset's pivot, without scale or mirror and with Z up, and the parts that are added to it."""

    def __init__(self, kind: str, asset: Asset, members: list[Object]) -> None:
        self.warnings: list[str] = []
        self._members = members
        self._materials: dict[str, bpy.types.Material | None] = {}
        self._convert = to_scene(asset)
        self.to_local: Floats = to_scene(replace(asset, origin=np.zeros(3))) @ np.linalg.inv(
            asset.pivot
        )  # from the asset's
        name = f"{asset.name}_{_TITLES.get(kind, kind.title())}"
        self.collection = bpy.data.collections.new(name)
        self.root = bpy.data.objects.new(name, None)
        records.mark(self.collection, "proxy_part", name=name)
        records.mark(self.root, "proxy", kind=kind, name=name, asset=asset.name)
        bpy.context.scene.collection.children.link(self.collection)
        self.collection.objects.link(self.root)
        self.root.empty_display_size = max(float(np.ptp(asset.points, axis=0).max() * self.scale) / 10, 1e-4)
        self.root.matrix_basis = Matrix((self._convert @ np.linalg.inv(self.to_local)).tolist())
        if members:  # it follows the asset from here on
            self.root.parent = members[0]
            self.root.matrix_parent_inverse = members[0].matrix_world.inverted_safe()

    @property
    def scale(self) -> float:
        """Units of the scene in one of the asset."""
        return float(np.linalg.norm(self._convert[0, :3]))

    def add(self, name: str, data: Any, frame: Floats | None = None, **values: Any) -> Object:
        """Add an object, and record `values` on it. `frame` is rigid and in the asset's coordinates, or the pivot.

        `data` is in the units of the scene: those of the asset, times `scale`.
        """
        obj = bpy.data.objects.new(name, data)
        records.mark(obj, "proxy_part", name=name, place=len(self.collection.objects), **values)
        self.collection.objects.link(obj)
        obj.parent = self.root
        if frame is not None:
            obj.matrix_basis = Matrix((self.to_local @ frame @ np.diag([*[1 / self.scale] * 3, 1])).tolist())
        return obj

    def add_mesh(
        self, name: str, asset: Asset, frame: Floats | None = None, armature: Object | None = None, **values: Any
    ) -> Object:
        """Add a mesh in the asset's coordinates, with its materials and weights. `frame` is as for `add`.

        It is bound to `armature`, or else to the asset's own.
        """
        to_object = self.to_local if frame is None else np.diag([*[self.scale] * 3, 1]) @ np.linalg.inv(frame)
        mesh = new_mesh(placed(asset, to_object[None]), name, [self.material(one) for one in asset.materials])
        records.mark(mesh, "proxy_part", name=name)
        obj = self.add(name, mesh, frame, **values)
        bind(obj, asset, armature or armature_of(self._members))
        return obj

    def material(self, material: Material) -> bpy.types.Material | None:
        """Parts share the materials of one name."""
        key = material.name if material.source is None else material.source
        if key not in self._materials:
            self._materials[key] = material_for(material)
        return self._materials[key]


@contextmanager
def new_product(kind: str, asset: Asset, members: list[Object]) -> Iterator[Product]:
    """Build all of a product or none. It then replaces the asset's earlier one of its kind, and takes its names."""
    earlier = choosing.products_of(members, bpy.context.scene).get(kind)
    known = _ours()
    with all_or_nothing():
        product = Product(kind, asset, members)
        yield product
    made = _ours() - known
    records.update(product.root, members={str(place): obj for place, obj in enumerate(members)})
    with switching.preview_renewed(members, bpy.context.scene):
        if earlier:
            remove_product(earlier)
    for block in made:
        block.name = records.value(block, "name")
    misnamed = [
        obj for obj in choosing.parts_of(product.root) if obj in made and obj.name != records.value(obj, "name")
    ]
    if misnamed:
        wanted = records.value(misnamed[0], "name")
        cause = "another object has that name" if wanted in bpy.data.objects else "that is too long for Blender"
        product.warnings.append(f"{misnamed[0].name} could not be named {wanted}: {cause}")
    if bpy.context.view_layer.objects.active is None:  # it was part of the earlier product
        bpy.context.view_layer.objects.active = product.root
    bpy.context.view_layer.update()


def remove_product(root: Object) -> None:
    """Remove it, with the data that only it used. Objects that the user put under it stay where they are."""
    ours = [obj for obj in (root, *choosing.parts_of(root)) if records.role_of(obj)]
    for obj in set(choosing.parts_of(root)) - set(ours):
        if obj.parent in ours:
            world, obj.parent = obj.matrix_world.copy(), None
            obj.matrix_world = world
    homes = [home for home in root.users_collection if records.role_of(home) == "proxy_part"]
    meshes = {obj.data for obj in ours if obj.data}
    bpy.data.batch_remove(ours)
    bpy.data.batch_remove([home for home in homes if not home.all_objects and not home.children])
    bpy.data.batch_remove([mesh for mesh in meshes if not mesh.users])
    for blocks in (bpy.data.actions, bpy.data.materials, bpy.data.images):
        bpy.data.batch_remove([one for one in blocks if records.role_of(one) == "proxy_part" and not one.users])


def _ours() -> set[ID]:
    data = bpy.data
    blocks = (
        *data.actions,
        *data.armatures,
        *data.collections,
        *data.images,
        *data.materials,
        *data.meshes,
        *data.objects,
    )
    return {block for block in blocks if records.role_of(block) in ("proxy", "proxy_part")}
