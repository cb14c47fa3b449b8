"""Objects as one `Asset`: in world space, with their modifiers and instances."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from operator import itemgetter
from typing import Any, TypeVar

import bpy
import numpy as np
from bpy.types import Mesh, Object

from ...detectors.arrays import Floats, Singles
from ...errors import PrimitivaError
from ...formats.capture import check_size
from ...proxies.asset import Asset, Material, joined, placed
from ...proxies.motion import transformed
from .. import arrays
from ..capture import revealed
from ..units import scene_units
from .armatures import read_skeleton
from .frames import read_motion
from .shading import MaterialReader
from .skin import armature_of, at_rest, with_skin
from .wiring import all_nodes

T = TypeVar("T")


def read_asset(
    objects: Sequence[Object], looks: bool = True, textures: bool = True, skin: bool = False, frames: int = 0
) -> Asset:
    """What the objects show, in the scene's units. The first gives the name and the pivot.

    `looks` are materials, UV sets, colours and normals, and `textures` the materials' pixels. With `skin`, an asset
    that has an armature is read in its rest pose, with its weights; without, as it is posed. With `frames`, it is read
    with its skin, and with about so many frames of its animations at most.
    """
    arrays.require_stored(objects)
    armature = armature_of(objects) if skin or frames else None
    reader = _Reader(looks, MaterialReader(textures), armature)
    with revealed(objects), at_rest(armature):
        parts = [placed(part, np.array(matrices)) for part, matrices in reader.parts(objects)]
        topology = _topology(objects) if frames else {}
    if not parts:
        raise PrimitivaError(f"{objects[0].name} has no faces")
    asset = reader.with_default_sets_named(replace(joined(parts), materials=list(reader.materials.values())))
    asset.skeleton = read_skeleton(armature) if armature else None
    asset.name, asset.pivot = objects[0].name, rigid(np.array(objects[0].matrix_world))
    asset.units, asset.up, asset.warnings = scene_units(bpy.context.scene), "z", reader.shading.warnings
    if frames:
        with revealed(objects):
            asset.motion = read_motion(objects, asset.points, partial(_points_shown, objects, topology), frames)
    return asset


def _meshes(objects: Sequence[Object]) -> Iterator[tuple[Any, Object, Any]]:
    """Each evaluated instance that has faces, its owner, and a key that is the same for those that share a mesh."""
    ranks = {obj: rank for rank, obj in enumerate(objects)}
    for instance in bpy.context.evaluated_depsgraph_get().object_instances:
        obj, owner = instance.object, (instance.parent if instance.is_instance else instance.object).original
        if owner in ranks and instance.show_self and isinstance(obj.data, Mesh) and obj.data.polygons:
            slots = tuple(slot.material and slot.material.original for slot in obj.material_slots)
            yield instance, owner, (ranks[owner], obj.data.as_pointer(), slots)


def of_each_mesh(objects: Sequence[Object], read: Callable[[Mesh, Floats], T]) -> list[T]:
    """What `read` gives for each evaluated mesh and its matrix, in the order of `read_asset`."""
    found: dict[Any, list[T]] = {}
    for instance, _, key in _meshes(objects):
        found.setdefault(key, []).append(read(instance.object.data, np.array(instance.matrix_world, np.float64)))
    return [one for key in sorted(found, key=itemgetter(0)) for one in found[key]]


def world_points(objects: Sequence[Object]) -> Floats:
    """In the order of `read_asset`."""
    parts = of_each_mesh(objects, lambda mesh, world: transformed(arrays.positions(mesh), world))
    return np.concatenate([np.empty((0, 3)), *parts])


def _topology(objects: Sequence[Object]) -> dict[str, list[bytes]]:
    """The corners of each object's polygons."""
    corners: dict[str, list[bytes]] = {obj.name: [] for obj in objects}
    for instance, owner, _ in _meshes(objects):
        mesh = instance.object.data
        corners[owner.name].append(np.append(arrays.read_attribute(mesh, ".corner_vert"), len(mesh.vertices)).tobytes())
    return corners


def _points_shown(objects: Sequence[Object], topology: dict[str, list[bytes]], frame: str) -> Floats:
    corners = _topology(objects)
    if changed := next((name for name in topology if corners[name] != topology[name]), None):
        raise PrimitivaError(f"The topology of {changed} changes at {frame}: all frames must have the same faces")
    return world_points(objects)


def rigid(matrix: Floats) -> Floats:
    """The nearest frame without scale, shear or mirror."""
    left, _, right = np.linalg.svd(matrix[:3, :3])
    turn = left @ right
    if np.linalg.det(turn) < 0:  # undo the mirror along the axis that leaves the least rotation
        turn[:, np.argmin(np.diag(turn))] *= -1
    frame = matrix.astype(np.float64)
    frame[:3, :3] = turn
    return frame


class _Reader:
    def __init__(self, looks: bool, shading: MaterialReader, armature: Object | None) -> None:
        self.looks, self.shading, self.armature = looks, shading, armature
        self.materials: dict[bpy.types.Material | None, Material] = {}
        self._default_names: dict[str, str] = {}

    def parts(self, objects: Sequence[Object]) -> list[tuple[Asset, list[Floats]]]:
        """Each mesh of each object, and everywhere that it stands."""
        found: dict[Any, tuple[Asset, list[Floats]]] = {}
        for instance, owner, key in _meshes(objects):
            if key not in found:
                found[key] = self._part(instance.object, owner, key[2] or (None,)), []
            found[key][1].append(np.array(instance.matrix_world, np.float64))
        check_size(sum(len(part.triangles) * len(matrices) for part, matrices in found.values()), "triangles")
        return [found[key] for key in sorted(found, key=itemgetter(0))]

    def _part(self, obj: Object, owner: Object, slots: Sequence[bpy.types.Material | None]) -> Asset:
        mesh: Any = obj.data
        part = Asset(arrays.positions(mesh).astype(np.float64), arrays.triangles(mesh))
        if self.armature:
            part = with_skin(part, obj, owner, self.armature)
        if not self.looks:
            return part
        corners = arrays.read_integers(mesh.loop_triangles, "loops", 3).reshape(-1, 3)
        slot_of = arrays.read_integers(mesh.polygons, "material_index")[arrays.triangle_polygons(mesh)]
        used, ranks = np.unique(slot_of.clip(0, len(slots) - 1), return_inverse=True)
        part.material_of = np.array([self._index(slots[slot]) for slot in used], np.int32)[ranks]
        if mesh.normals_domain != "FACE" or mesh.has_custom_normals:
            part.normals = _floats(mesh.corner_normals, "vector", 3)[corners]
        named = _named_sets(slots)
        uvs = {layer.name: _floats(layer.uv, "vector", 2)[corners] for layer in mesh.uv_layers}
        default = next((layer.name for layer in mesh.uv_layers if layer.active_render), "")
        part.uvs = self._default_first("uvs", uvs, default, named)
        colors = {
            layer.name: _floats(layer.data, "color", 4)[part.triangles if layer.domain == "POINT" else corners]
            for layer in mesh.color_attributes
        }
        part.colors = self._default_first("colors", colors, mesh.color_attributes.default_color_name, named)
        return part

    def _index(self, source: bpy.types.Material | None) -> int:
        if source not in self.materials:
            self.materials[source] = self.shading.read(source) if source else Material("Material", source="")
        return list(self.materials).index(source)

    def _default_first(self, kind: str, sets: dict[str, Singles], default: str, named: set[str]) -> dict[str, Singles]:
        """All meshes' default sets become one. Each also stays under its own name, if a material asks for that."""
        if not sets:
            return sets
        default = default if default in sets else next(iter(sets))
        shared = self._default_names.setdefault(kind, default)
        others = {name: one for name, one in sets.items() if name != shared and (name != default or name in named)}
        return {shared: sets[default], **others}

    def with_default_sets_named(self, asset: Asset) -> Asset:
        """Make the materials name only sets that exist."""
        for material in asset.materials:
            if material.color_set is not None:
                color_set = material.color_set or self._default_names.get("colors")
                material.color_set = color_set if color_set in asset.colors else None
            for role in ("texture", "normal_map"):
                if texture := getattr(material, role):
                    known = texture.uv_set in asset.uvs
                    texture.uv_set = texture.uv_set if known else self._default_names.get("uvs", "UVMap")
                    asset.uvs.setdefault(texture.uv_set, np.zeros((len(asset.triangles), 3, 2), np.float32))
        return asset


def _floats(items: Any, key: str, width: int) -> Singles:
    values = np.empty((len(items), width), np.float32)
    items.foreach_get(key, values.reshape(-1))
    return values


def _named_sets(materials: Sequence[bpy.types.Material | None]) -> set[str]:
    nodes = (node for material in materials if material for node in all_nodes(material.node_tree))
    return {getattr(node, key, "") for node in nodes for key in ("uv_map", "layer_name", "attribute_name")}
