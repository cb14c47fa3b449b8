"""Finding a scene's root, its parts and the trained classes again. Needs no numpy, so that panels can use it."""

import json
import re
from typing import Any

import bpy
from bpy.types import ID, Mesh, Object, Scene

from .. import records

GRAPH_COLORS = {"planar": "6fb4ff", "edge": "5cf08a", "complex": "ff7ae0", "adjacency": "ffe94f", "support": "ff4a30"}
GRAPH_LEGEND = (
    "Planar segments are blue, edges green, complex ones pink. Yellow joins neighbours, red a thing to its support"
)

_COPY_NUMBER = re.compile(r"\.\d{3,}$")


def root_of(obj: Object | None) -> Object | None:
    """The root of the scene that an object is part of."""
    if records.role_of(obj) not in ("scene", "element", "graph"):
        return None
    while obj and not records.is_current(obj, "scene"):
        obj = obj.parent
    return obj


def scene_of(source: Object, scene: Scene) -> Object | None:
    """The root of the latest scene that was found in an object."""
    roots = (obj for obj in scene.objects if obj.type == "EMPTY" and records.is_current(obj, "scene"))
    return next((root for root in roots if records.value(root, "source") == source), None)


def source_of(obj: Object | None, scene: Scene) -> Object | None:
    """The scan of the scene that an object is part of, if that is still there."""
    root = root_of(obj)
    source = root and records.value(root, "source")
    return source if source and scene in source.users_scene else None


def parts(root: Object, of_type: str | None = None) -> list[Object]:
    """The objects of its elements by name, so that each comes before its duplicates."""
    found = (obj for obj in root.children_recursive if records.is_current(obj, "element") and obj.users_collection)
    return sorted((obj for obj in found if of_type in (None, type_of(obj))), key=lambda obj: obj.name)


def graph_of(root: Object) -> Object | None:
    return next((obj for obj in root.children if records.is_current(obj, "graph")), None)


def group(obj: Object) -> dict[str, Any]:
    """The element as it was found, in the level frame."""
    return json.loads(records.value(obj, "group"))


def type_of(obj: Object | None) -> str | None:
    """One of `groups.TYPES`."""
    return records.value(obj, "type") if obj and records.is_current(obj, "element") else None


def size_of(obj: Object) -> list[float]:
    """In metres, with every edit."""
    if type_of(obj) == "item" and (root := root_of(obj)):
        return list((root.matrix_world.inverted_safe() @ obj.matrix_world).to_scale()[:])
    return list(records.value(obj, "size") or ())


def facts(root: Object) -> dict[str, Any]:
    """The scene's `frame` and `warnings`, and what was `found`."""
    return json.loads(records.value(root, "facts"))


def label_of(block: ID) -> str:
    """Two rooms may both be called Bedroom, though two objects cannot."""
    return _COPY_NUMBER.sub("", block.name)


def trained_classes() -> dict[str, list[Mesh]]:
    """The examples of each class that this file keeps."""
    classes: dict[str, list[Mesh]] = {}
    for mesh in bpy.data.meshes:
        if mesh.use_fake_user and records.is_current(mesh, "example"):
            classes.setdefault(records.value(mesh, "kind"), []).append(mesh)
    return dict(sorted(classes.items()))
