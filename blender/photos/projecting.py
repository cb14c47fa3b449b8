"""Baking the photograph onto a result's meshes as they now are."""

from itertools import chain
from typing import Any

import bpy
import numpy as np
from bpy.types import Object
from numpy.typing import NDArray

from ...detectors.arrays import Floats
from ...detectors.photo.view import View
from ...errors import PrimitivaError
from ...progress import Steps
from ...proxies.photos.baking import baking
from ...proxies.photos.charts import Chart, charts_of
from ...proxies.photos.cover import Cover
from .. import arrays, records
from ..poses import matrix_within
from . import images, roots
from .material import OWNER, UV_MAP

MOST_FACES = 5000


def projecting(root: Object, picture: NDArray[np.uint8]) -> Steps[None]:
    """Nothing changes before the last step. A box's hidden planes get the texture too, as exporters take them."""
    objects: list[Any] = [obj for obj in roots.meshes(root) if records.role_of(obj) or not _has_own_material(obj)]
    baked, covered = (_node(root, name) for name in (roots.BAKED, roots.COVER))
    arrays.require_stored(objects)
    if (count := sum(len(obj.data.polygons) for obj in objects)) > MOST_FACES:
        raise PrimitivaError(f"{root.name} has {count:,} faces, and at most {MOST_FACES:,} can take the photograph")
    bpy.context.view_layer.update()
    cover, charts = Cover.empty(View.from_dict(roots.view_of(root))), {}
    owners = {obj: objects.index(roots.whole_of(obj)) + 1 for obj in objects if obj.data.polygons}
    for obj, owner in owners.items():
        shape, matrix = arrays.Polygons.of_mesh(obj.data), matrix_within(obj, root)
        points, is_mirrored = shape.points @ matrix[:3, :3].T + matrix[:3, 3], bool(np.linalg.det(matrix) < 0)
        if not _has_own_material(obj):
            charts[obj] = charts_of(owner, points[shape.corners], shape.starts, is_mirrored)
        if records.role_of(obj) != "primitive":
            cover.add(owner, points[arrays.triangles(obj.data)[:, :: -1 if is_mirrored else 1]])
        yield None
    if not any(charts.values()):
        raise PrimitivaError(f"{root.name} has no faces to project the photograph onto")
    texture, uvs = yield from baking(picture, list(chain(*charts.values())), cover)
    name = records.value(root, "name")
    _show(baked, f"{name} Baked", images.new_picture(f"{name} Baked", texture))
    _show(covered, f"{name} Cover", images.new_values("Cover", cover.owners, cover.nearness))
    for obj, own in charts.items():
        _dress(obj, owners[obj], {chart: uvs[chart] for chart in own}, records.value(root, "material"))


def _has_own_material(obj: Object) -> bool:
    return any(slot.material and not records.role_of(slot.material) for slot in obj.material_slots)


def _node(root: Object, name: str) -> Any:
    if not (node := roots.node_of(root, name)):
        raise PrimitivaError(f"The material of {root.name}, or its node {name}, has been deleted")
    return node


def _show(node: Any, name: str, image: bpy.types.Image) -> None:
    earlier, node.image = node.image, image
    if earlier and not earlier.users:
        bpy.data.images.remove(earlier)
    image.name = name


def _dress(obj: Any, owner: int, charts: dict[Chart, Floats], material: bpy.types.Material) -> None:
    if obj.data.users > 1:  # each needs UVs of its own
        obj.data = obj.data.copy()
    mesh, uvs = obj.data, np.zeros((len(obj.data.loops), 2))
    for chart, places in charts.items():
        uvs[chart.corners] = places
    mesh.uv_layers.active = mesh.uv_layers.get(UV_MAP) or mesh.uv_layers.new(name=UV_MAP)
    arrays.write_attribute(mesh, UV_MAP, "FLOAT2", "CORNER", uvs)
    arrays.write_attribute(mesh, OWNER, "FLOAT", "FACE", np.full(len(mesh.polygons), owner))
    mesh.materials.clear()
    mesh.materials.append(material)
    obj.material_slots[0].link = "DATA"
    mesh.update()
