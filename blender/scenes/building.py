"""A scene as a collection of objects under one root, whose children are in the level frame."""

import json
import zlib
from collections import Counter

import bpy
import numpy as np
from bpy.types import Object

from ...detectors.structure.elements import Element, Item
from ...detectors.structure.groups import groups_of
from ...detectors.structure.result import Scene
from ...progress import Steps, finished
from ...proxies.scenes.meshes import openings_by_wall
from .. import records
from ..frames import set_frame, squared
from ..placement import choose_origin
from ..results import all_or_nothing, set_aside
from ..scans.sites import shift
from . import examples, parts, reading, roots
from .levelling import standing_alone, to_world
from .showing import show_ceilings


def build_scene(scene: Scene, name: str, source: Object | None = None, boxes: bool = False) -> Object:
    """Add a scene, and return its root. It lies over its `source`, and takes the place of that one's earlier scene."""
    return finished(building_scene(scene, name, source, boxes))


def building_scene(scene: Scene, name: str, source: Object | None, boxes: bool) -> Steps[Object]:
    earlier = source and roots.scene_of(source, bpy.context.scene)
    elements = scene.elements()
    openings = openings_by_wall(elements)
    with all_or_nothing():
        root = _new_root(scene, source)
        records.update(root, boxes=boxes, dimensions=True, next_id=max((one.id for one in elements), default=0) + 1)
        examples.store(root, scene.meshes)
        objects: dict[Element | None, Object] = {None: root}
        for element in sorted(elements, key=_depth):
            obj = objects[element] = parts.new_part(element, objects[element.parent])
            if isinstance(element, Item):
                parts.show_item(obj, element, root)
            else:
                parts.draw(obj, element, openings.get(element, ()))
            yield None
        collection = bpy.data.collections.new("Scene")
        records.mark(collection, "scene")
        for obj in objects.values():
            collection.objects.link(obj)
        bpy.context.scene.collection.children.link(collection)
        show_ceilings(root, False)
    if earlier:
        _retire(earlier)
    collection.name = root.name = f"{name} Scene"  # only now are the earlier scene's names free
    for element in elements:
        obj = objects[element]
        obj.name = element.label
        if obj.data and not isinstance(element, Item):
            obj.data.name = element.label
    records.update(root, source=source, digest=_digest(root))
    return root


def contents(scene: Scene) -> str:
    """Such as "2 rooms, 7 walls, 3 chairs, 4 unknown objects"."""
    groups = sorted(scene.groups, key=lambda group: (group["type"] == "item", group["kind"] == Item.kind))
    kinds = (group["kind"] for group in groups if group["kind"] not in ("storey", "floor", "ceiling"))
    counts = Counter("unknown object" if kind == Item.kind else kind for kind in kinds)
    return ", ".join(f"{count} {kind}{'s' * (count > 1 and not kind.endswith('s'))}" for kind, count in counts.items())


def _depth(element: Element) -> int:
    return 1 + _depth(element.parent) if element.parent else 0


def _new_root(scene: Scene, source: Object | None) -> Object:
    root = bpy.data.objects.new("Scene", None)
    facts = {"frame": scene.frame.to_dict(), "warnings": scene.warnings, "found": contents(scene)}
    origin = np.zeros(3) if source else choose_origin(scene.frame.origin[None], scene.units)
    records.mark(root, "scene", scene=reading.as_text(scene), facts=json.dumps(facts), origin=origin.tolist())
    matrix = (to_world(source) if source else standing_alone(scene) @ shift(-origin)) @ scene.frame.matrix
    set_frame(root, matrix[:3, 3], squared(matrix[:3, :3].T))
    root.scale = (float(f"{np.linalg.norm(matrix[:3, 0]):.6g}"),) * 3  # so that one is exactly one
    root.empty_display_type, root.empty_display_size = "SINGLE_ARROW", 1.0  # it shows the up direction, and a metre
    return root


def _digest(root: Object) -> str:
    """Changes with any edit that an export would show."""
    groups = groups_of(list(reading.read_elements(root).values()), reading.LEVEL)
    return str(zlib.crc32(json.dumps(groups).encode()))


def _retire(root: Object) -> None:
    """Remove an earlier scene. One that has been worked on is only hidden, and parted from its source."""
    objects = [root, *root.children_recursive]
    ours = [one for one in root.users_collection if records.role_of(one) == "scene"]
    if any(obj.modifiers or not roots.root_of(obj) for obj in objects) or _digest(root) != records.value(
        root, "digest"
    ):
        set_aside(root, ours)
        return
    meshes = {*examples.held(root).values(), *(obj.data for obj in objects if obj.data)}
    bpy.data.batch_remove([*objects, *(one for one in ours if not one.children and set(one.objects) <= set(objects))])
    bpy.data.batch_remove([mesh for mesh in meshes if not mesh.users])
