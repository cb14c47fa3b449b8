"""Objects joining and leaving a result."""

import bpy
from bpy.types import Object

from ..detectors.assemblies.groups import Group
from ..detectors.model import Primitive
from . import records, roster
from .groups import hierarchy, reading
from .poses import motion, reparent
from .primitives import is_unedited, new_object
from .relations import anchors
from .results import remove


def put_in(primitive: Primitive, root: Object) -> Object:
    """Add a primitive to a result. `hierarchy.build` and `wiring.wire` then give it its groups and relations."""
    obj = new_object(primitive, root)
    for collection in root.users_collection:
        collection.objects.link(obj)
    return obj


def take_out(objects: list[Object], root: Object, sparing: bool = True) -> None:
    """Take primitives out, and dissolve their groups. If `sparing`, what has been worked on is only hidden."""
    if not objects:
        return
    groups = {group for obj in objects for group in roster.groups_of(obj)}
    leaving, spared = {*objects, *groups}, set()
    if sparing:
        spared = {obj for obj in objects if not is_unedited(obj, root)} | set(reading.edited_groups([*groups], root))
    anchors.release(leaving, root)
    hierarchy.dissolve(groups, root)
    if sparing:
        spared |= leaving & {child.parent for child in root.children_recursive}
    _discard(leaving - spared, root)
    for obj in spared:
        _keep_active({obj}, root)
        records.unmark(obj)
        obj.name, obj.hide_render = f"{obj.name} Edited", obj.hide_render or obj in groups
        if obj.visible_get():
            obj.hide_set(True)


def hand_over(dissolved: dict[Object, Group], children: dict[Object, Object], root: Object) -> None:
    """Build the recorded groups that have no object. One with the id and kind of a dissolved one succeeds to it.

    `children` are the user's objects, with the parents that they had.
    """
    for obj in dissolved:
        records.unmark(obj)
    made = {(records.value(obj, "id"), records.value(obj, "kind")): obj for obj in hierarchy.build(root)}
    heirs = {obj: heir for obj, group in dissolved.items() if (heir := made.get((group["id"], group["kind"])))}
    names = {heir: obj.name for obj, heir in heirs.items()}
    for child, parent in children.items():
        if parent in heirs:
            reparent(child, heirs[parent], motion(child, root), root)
    for obj, heir in heirs.items():
        _dress_like(heir, obj)
    _discard(set(dissolved), root)
    for group in roster.groups(root, []):  # only now are the names free
        if obj := made.get((group["id"], group["kind"])):
            obj.name = names.get(obj, hierarchy.object_name(group))


def _dress_like(heir: Object, obj: Object) -> None:
    layer = bpy.context.view_layer
    for old, new in zip(obj.material_slots, heir.material_slots, strict=False):
        if old.material and records.role_of(old.material) != "material":
            new.link, new.material = "OBJECT", old.material
    if layer.objects.active == obj:
        layer.objects.active = heir
    if obj.select_get():
        heir.select_set(True)


def _discard(objects: set[Object], root: Object) -> None:
    """Their children stay where they are."""
    _keep_active(objects, root)
    for child in root.children_recursive:
        if child.parent in objects and child not in objects:
            reparent(child, root, motion(child, root), root)
    remove([*objects])


def _keep_active(leaving: set[Object], root: Object) -> None:
    """The sidebar follows the active object."""
    layer = bpy.context.view_layer
    if layer.objects.active in leaving and root.name in layer.objects:
        layer.objects.active = root
