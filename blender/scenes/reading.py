"""A scene as its objects now are."""

from dataclasses import replace
from itertools import count

import numpy as np
from bpy.types import Object

from ...detectors.structure.elements import Element, Item, Room, Storey, Wall
from ...detectors.structure.frame import Frame
from ...detectors.structure.groups import elements_of, groups_of
from ...detectors.structure.result import Scene
from ...jobs import parcels
from .. import records
from . import edits, examples, roots
from .poses import motion_of

LEVEL = Frame(np.zeros(3), np.eye(3), 1.0, np.zeros(3))  # what the objects keep their groups in


def as_text(scene: Scene) -> str:
    """All that the objects do not hold. The labels and the tree are large, and no export needs them."""
    return parcels.as_text(replace(scene, labels=np.empty(0, np.int32), tree=None, groups=[], meshes={}))


def stored_scene(root: Object) -> Scene:
    return parcels.from_text(records.value(root, "scene"))


def read_scene(root: Object) -> Scene:
    """In the input's coordinates, with every edit. Moving the root changes none of it."""
    scene, elements = stored_scene(root), list(read_elements(root).values())
    return replace(scene, groups=groups_of(elements, scene.frame), meshes=examples.arrays_of(root))


def read_elements(root: Object) -> dict[Object, Element]:
    """In the level frame, in the order of their ids. A duplicated object is a new element."""
    groups = {obj: roots.group(obj) for obj in roots.parts(root)}
    taken, unused = set(), count(records.value(root, "next_id"))
    for group in groups.values():
        if group["id"] in taken:
            group |= {"id": next(unused), "members": []}
        taken.add(group["id"])
    groups = dict(sorted(groups.items(), key=lambda pair: pair[1]["id"]))
    found = dict(zip(groups, elements_of(list(groups.values()), LEVEL), strict=True))
    for obj, element in found.items():
        element.label, element.parent = roots.label_of(obj), _parent(obj, found)
        if isinstance(element, Item):
            element.kind = str(obj.get("kind", "")).strip() or element.kind
    motions = {element: motion_of(obj, element) for obj, element in found.items()}
    edits.apply(list(found.values()), {element: one for element, one in motions.items() if one is not None})
    return found


def _parent(obj: Object, found: dict[Object, Element]) -> Element | None:
    """A lamp that the user has parented to its table is still in the room."""
    above = obj.parent
    while above and not (above in found and _can_hold(found[above], found[obj])):
        above = above.parent
    return found.get(above)


def _can_hold(parent: Element, child: Element) -> bool:
    return parent is child.parent or isinstance(parent, Storey | Room | Wall)
