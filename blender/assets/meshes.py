"""An `Asset` as a Blender mesh."""

from collections.abc import Sequence

import bpy
from bpy.types import Material, Mesh

from ...proxies.asset import Asset
from .. import arrays


def new_mesh(asset: Asset, name: str, materials: Sequence[Material | None]) -> Mesh:
    """With its UV sets, colours and normals. `materials` are those of `asset.materials`."""
    mesh = bpy.data.meshes.new(name)
    arrays.Polygons.of_triangles(asset.points, asset.triangles).fill(mesh)
    for material in materials if any(materials) else ():
        mesh.materials.append(material)
    if not len(asset.triangles):
        return mesh
    if asset.material_of is not None:
        arrays.write_attribute(mesh, "material_index", "INT", "FACE", asset.material_of)
    for uv_set, uvs in asset.uvs.items():
        mesh.uv_layers.new(name=uv_set, do_init=False)  # the first becomes the default
        arrays.write_attribute(mesh, uv_set, "FLOAT2", "CORNER", uvs)
    for color_set, colors in asset.colors.items():
        arrays.write_attribute(mesh, color_set, "FLOAT_COLOR", "CORNER", colors)
    if asset.colors:
        mesh.color_attributes.default_color_name = mesh.color_attributes.active_color_name = next(iter(asset.colors))
    if asset.normals is None:
        mesh.shade_flat()
    else:
        mesh.normals_split_custom_set(asset.normals.reshape(-1, 3).tolist())
    return mesh
