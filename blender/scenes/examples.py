"""The meshes that items are instances of. Each fills the unit cube, so an item's scale is its size."""

import zlib
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import replace

import bpy
import numpy as np
from bpy.types import Mesh, Object

from ...detectors.arrays import Floats, Ints
from ...detectors.structure.elements import Item
from ...detectors.structure.furniture import Library
from ...detectors.structure.furniture.parts import standing
from ...errors import PrimitivaError
from ...proxies.scenes.meshes import example_of, mesh_of
from .. import arrays, palette, records
from ..assets.meshes import new_mesh
from ..assets.reading import read_asset
from ..results import all_or_nothing
from ..units import scene_units
from . import roots

Arrays = tuple[Floats, Ints]
Key = tuple[str, str]  # a class, and one of its examples or else BOX

BOX = ""
_BOX_ALPHA = 0.45
_THINNEST = 0.001  # metres


def keep_classes(classes: Mapping[str, Sequence[Sequence[Object]]]) -> None:
    """Keep a copy of each example, which is some objects, in the file. It takes the place of one of its name."""
    earlier = _trained()
    with all_or_nothing():
        made = [_new_example(kind, objects) for kind, examples in classes.items() for objects in examples]
    for mesh in made:
        if old := earlier.get(_key(mesh)):
            old.use_fake_user = False
        mesh.use_fake_user = True


def trained_library() -> Library:
    """The examples that the file keeps, by class and name, in metres."""
    library: Library = {}
    for (kind, name), mesh in _trained().items():
        points, triangles = _arrays(mesh)
        library.setdefault(kind, {})[name] = standing((points * records.value(mesh, "size"), triangles))
    return library


def store(root: Object, meshes: Library) -> None:
    """Give the root a mesh for each example: the user's own, with its materials, where a class was trained from it."""
    own = _trained()
    for kind, shapes in meshes.items():
        for name, shape in shapes.items():
            _hold(root, own.get((kind, name)) or _plain_mesh((kind, name), shape))


def arrays_of(root: Object) -> Library:
    meshes: Library = {}
    for (kind, name), mesh in held(root).items():
        if name != BOX:
            meshes.setdefault(kind, {})[name] = _arrays(mesh)
    return meshes


def held(root: Object) -> dict[Key, Mesh]:
    return {_key(mesh): mesh for mesh in (records.value(root, "meshes") or {}).values() if mesh}


def mesh_for(item: Item, root: Object) -> Mesh:
    """That of its reading, unless it has none or the scene shows boxes."""
    meshes, key = held(root), example_of(item)
    if key in meshes and not records.value(root, "boxes"):
        return meshes[key]
    key = key[0] if key else Item.kind, BOX
    if key not in meshes:
        meshes[key] = _plain_mesh(key, mesh_of(Item(center=np.zeros(3), axes=np.eye(3), size=np.ones(3))))
        _hold(root, meshes[key])
    return meshes[key]


def _hold(root: Object, mesh: Mesh) -> None:
    """So that it is saved, though no object may show it."""
    records.update(root, meshes={str(number): one for number, one in enumerate([*held(root).values(), mesh])})


def _trained() -> dict[Key, Mesh]:
    return {_key(mesh): mesh for meshes in roots.trained_classes().values() for mesh in meshes}


def _key(mesh: Mesh) -> Key:
    return records.value(mesh, "kind"), records.value(mesh, "example")


def _arrays(mesh: Mesh) -> Arrays:
    return arrays.positions(mesh).astype(np.float64), arrays.triangles(mesh)


def _plain_mesh(key: Key, shape: Arrays) -> Mesh:
    kind, example = key
    mesh = bpy.data.meshes.new(f"{kind} {example or 'box'}")
    arrays.Polygons.of_triangles(*shape).fill(mesh)
    mesh.shade_flat()
    color = int(palette.color_index(-1 if kind == Item.kind else zlib.crc32(kind.encode()) >> 1))
    if example == BOX:
        name = f"Primitiva Box {color + 1:02}"
        mesh.materials.append(palette.shared_material(f"box {color}", name, palette.COLORS[color], _BOX_ALPHA))
    else:
        mesh.materials.append(palette.material(color))
    records.mark(mesh, "example", kind=kind, example=example)
    return mesh


@contextmanager
def _in_view_layer(objects: Sequence[Object]) -> Iterator[None]:
    """A library is often an excluded or disabled collection, whose objects Blender does not evaluate."""
    holder = bpy.data.collections.new("Examples")
    for obj in objects:
        holder.objects.link(obj)
    bpy.context.scene.collection.children.link(holder)
    try:
        bpy.context.view_layer.update()
        yield
    finally:
        bpy.data.collections.remove(holder)


def _new_example(kind: str, objects: Sequence[Object]) -> Mesh:
    """As it stands in the world, but turned about the vertical to face along its own axes."""
    with _in_view_layer(objects):
        asset = read_asset(objects, textures=False)
    if not np.isfinite(asset.points).all():
        raise PrimitivaError(f"{asset.name} has vertices that are not finite")
    x, y, _ = next(axis for axis in asset.pivot[:3, :3].T if abs(axis[2]) < 0.7)
    turn = np.array([(x, -y, 0), (y, x, 0), (0, 0, np.hypot(x, y))]) / np.hypot(x, y)
    points = asset.points @ turn * (scene_units(bpy.context.scene) or 1.0)
    low, high = points[asset.triangles].min(axis=(0, 1)), points[asset.triangles].max(axis=(0, 1))
    if np.array_equal(low, high):
        raise PrimitivaError(f"{asset.name} has no surface to learn from")
    size = np.maximum(high - low, _THINNEST)
    asset = replace(asset, points=(points - (low + high) / 2) / size)
    if asset.normals is not None:
        normals = asset.normals @ turn * size
        asset.normals = (normals / np.linalg.norm(normals, axis=-1, keepdims=True).clip(1e-12)).astype(np.float32)
    mesh = new_mesh(asset, f"{kind} {asset.name}", [bpy.data.materials.get(one.source) for one in asset.materials])
    records.mark(mesh, "example", kind=kind, example=asset.name, size=size.tolist())
    return mesh
