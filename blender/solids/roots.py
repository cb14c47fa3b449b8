"""Finding a solid's root and parts again. Needs no numpy, so that panels can use it."""

from collections.abc import Iterator

import bpy
from bpy.types import LayerCollection, Object, Scene

from .. import records


def root_of(obj: Object | None) -> Object | None:
    """The root of the solid that an object is part of."""
    while records.role_of(obj) == "solid_part":
        obj = obj.parent
    return obj if obj and records.is_current(obj, "solid") else None


def solid_of(source: Object, scene: Scene) -> Object | None:
    """The root of the latest solid that was made from an object."""
    roots = (obj for obj in scene.objects if obj.type == "EMPTY" and records.is_current(obj, "solid"))
    return next((root for root in roots if records.value(root, "source") == source), None)


def source_of(obj: Object, scene: Scene) -> Object | None:
    """What the solid that an object is part of was made from, if that is still in the scene."""
    root = root_of(obj)
    source = root and records.value(root, "source")
    return source if source and scene in source.users_scene else None


def parts(root: Object, part: str) -> list[Object]:
    """A solid's "mesh", "edges", "junctions" or "history", or each "step" or "sketch" of that history."""
    return [obj for obj in root.children_recursive if part_of(obj) == part]


def layer_of(root: Object, part: str) -> LayerCollection | None:
    """The view layer's entry for a solid's "Wireframe" or "History" collection."""
    layers = _layers(bpy.context.view_layer.layer_collection)
    own = (child for layer in layers if layer.collection in root.users_collection for child in layer.children)
    ours = (layer for layer in own if records.is_current(layer.collection, "solid_part"))
    return next((layer for layer in ours if records.value(layer.collection, "part") == part), None)


def _layers(layer: LayerCollection) -> Iterator[LayerCollection]:
    yield layer
    for child in layer.children:
        yield from _layers(child)


def part_of(obj: Object | None) -> str | None:
    return records.value(obj, "part") if obj and records.is_current(obj, "solid_part") else None
