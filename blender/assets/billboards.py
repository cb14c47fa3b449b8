"""A billboard cloud as plane objects, those objects as billboards again, and as one mesh in an export."""

from typing import Any

import bpy
import numpy as np
from bpy.types import Material, Object

from ...errors import PrimitivaError
from ...options import LOD, resolve
from ...proxies.asset import Asset
from ...proxies.billboards.cloud import QUAD, UV_SET, Billboard, BillboardCloud
from ...proxies.lod.chain import Viewing
from .. import arrays, records
from ..results import all_or_nothing
from . import choosing, switching
from .materials import material_for
from .package import Package
from .products import Product, new_product

_BENT = 0.25  # a mesh that is thicker than this share of its width is no plane
_VIEWING = Viewing.of(resolve(LOD, {}))  # a cloud takes over as a level would with the default options


def build(cloud: BillboardCloud, asset: Asset, members: list[Object]) -> Product:
    """One object for each billboard, with its origin in the middle and Z along the normal."""
    with new_product("billboards", asset, members) as product:
        material = product.material(cloud.material)
        for index, billboard in enumerate(cloud.billboards):
            name = f"{asset.name}_Billboard_{index:02}"
            mesh = bpy.data.meshes.new(name)
            records.mark(mesh, "proxy_part", name=name)
            corners = np.column_stack([(QUAD - 0.5) * billboard.size * product.scale, np.zeros(len(QUAD))])
            arrays.Polygons.of_lists(corners, [range(len(QUAD))]).fill(mesh)
            mesh.shade_flat()
            _dress(mesh, cloud.atlas.uvs(index, QUAD), material)
            frame = np.eye(4)
            frame[:3] = np.column_stack([billboard.axes.T, billboard.center])
            product.add(name, mesh, frame)
        _record(product.root, cloud, product.scale)
        _set_switch(product, cloud, members)
    return product


def billboard_of(plane: Object) -> Billboard:
    """The rectangle about a mesh in world space, with u along its first edge."""
    corners = _corners(plane)
    axes = np.linalg.svd(corners - corners.mean(axis=0), full_matrices=False)[2]
    first, second = np.diff(corners[:3], axis=0) @ axes[:2].T @ axes[:2]
    if (normal := np.cross(first, second)).any():
        axes = np.array([first, np.cross(normal, first), normal])
    axes /= np.linalg.norm(axes, axis=1, keepdims=True)
    axes[2] = np.cross(axes[0], axes[1])
    low, size = (corners @ axes.T).min(axis=0), np.ptp(corners @ axes.T, axis=0)
    if size[:2].min() <= 1e-6 * size.max() or size[2] > _BENT * size[:2].min():
        raise PrimitivaError(f"{plane.name} is not a flat face with an area, so it cannot be a billboard")
    return Billboard((low + size / 2) @ axes, axes, size[:2])


def redress(root: Object, cloud: BillboardCloud) -> None:
    """Give the planes, which stay as they are, the atlas that was baked for them."""
    planes = choosing.meshes_of(root)
    earlier = {one for plane in planes for one in plane.data.materials if records.role_of(one) == "proxy_part"}
    with all_or_nothing():
        material = material_for(cloud.material)
    for index, (plane, billboard) in enumerate(zip(planes, cloud.billboards, strict=True)):
        if plane.data.users > 1:
            plane.data = plane.data.copy()
        shares = billboard.local(_corners(plane))[:, :2] / billboard.size
        _dress(plane.data, cloud.atlas.uvs(index, shares), material)
    deleted = [mesh for mesh in bpy.data.meshes if not mesh.users and not earlier.isdisjoint(mesh.materials)]
    bpy.data.batch_remove(deleted)
    unused = [one for one in earlier if not one.users]
    images = {image for one in unused for image in _images(one) if records.role_of(image) == "proxy_part"}
    bpy.data.batch_remove(unused)
    bpy.data.batch_remove([image for image in images if not image.users])
    for block in (material, *_images(material)):
        block.name = records.value(block, "name")
    _record(root, cloud, 1.0)


def pack(root: Object, package: Package) -> None:
    if planes := choosing.meshes_of(root):
        reach = records.value(root, "reach")
        package.add_level(package.as_one_mesh(planes), reach / max(root.get(switching.DISTANCE, 0), reach))


def _corners(plane: Object) -> Any:
    polygons, matrix = arrays.Polygons.of_mesh(plane.data), np.array(plane.matrix_world, np.float64)
    return polygons.points[polygons.corners] @ matrix[:3, :3].T + matrix[:3, 3]


def _dress(mesh: Any, uvs: Any, material: Material | None) -> None:
    mesh.materials.clear()
    mesh.materials.append(material)
    layer = mesh.uv_layers.get(UV_SET) or mesh.uv_layers.new(name=UV_SET, do_init=False)
    layer.active_render = True
    arrays.write_attribute(mesh, UV_SET, "FLOAT2", "CORNER", uvs)


def _images(material: Any) -> list[Any]:
    return [node.image for node in material.node_tree.nodes if node.type == "TEX_IMAGE" and node.image]


def _record(root: Object, cloud: BillboardCloud, scale: float) -> None:
    records.update(
        root,
        mean_error=cloud.mean_error * scale,
        max_error=cloud.max_error * scale,
        error=(cloud.options.get("error") or 0.0) * scale,
        resolution=len(cloud.atlas.colors),
    )


def _set_switch(product: Product, cloud: BillboardCloud, members: list[Object]) -> None:
    reach = _VIEWING.reach(float(np.linalg.norm(np.ptp(cloud.source.points, axis=0))) * product.scale)
    chain = choosing.products_of(members, bpy.context.scene).get("lod")
    nearer = [level[switching.DISTANCE] for level in switching.levels_of(chain)] if chain else []
    switching.set_distance(product.root, _VIEWING.switch(cloud.max_error * product.scale, max([reach, *nearer])))
    records.update(product.root, reach=reach)
