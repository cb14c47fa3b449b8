"""Showing a result at another level of its merge tree. Needs no numba."""

import bpy
from bpy.types import Object

from ..detectors.detail.levels import level
from ..detectors.model import Primitive
from . import labels, records, roster, snapshots
from .arrays import require_stored
from .groups import hierarchy, reading
from .primitives import is_unedited, new_object
from .relations import anchors, wiring
from .results import remove, stored_tree


def show_level(root: Object, count: int) -> None:
    """Make the result `count` primitives, or all that were found. Objects that both levels have stay as they are."""
    tree = stored_tree(root)
    if tree is None:
        return
    painted = [obj for obj in {records.value(root, "labelled"), records.value(root, "copy")} if obj]
    require_stored([*root.children_recursive, *painted])
    (before, _), (after, places) = level(tree, records.value(root, "count")), level(tree, count)
    leaving = {one.id for one in _without(before, after)}
    objects = {obj: records.fit(obj)["id"] for obj in roster.primitive_objects(root)}
    take_out([obj for obj, number in objects.items() if number in leaving], root)
    staying = {obj: number for obj, number in objects.items() if number not in leaving}
    added = {put_in(primitive, root): primitive.id for primitive in _without(after, before)}
    ranks = {primitive.id: rank for rank, primitive in enumerate(after, 1)}
    for obj, number in (staying | added).items():
        records.update(obj, rank=ranks.get(number, len(ranks) + 1))
    records.update(root, count=len(after))
    hierarchy.build(root, added)
    wiring.wire(root)
    for obj in painted:
        labels.repaint(obj.data, after, places)
    snapshots.refresh(added, bpy.context.evaluated_depsgraph_get())


def _without(primitives: list[Primitive], others: list[Primitive]) -> list[Primitive]:
    nodes = set(map(id, others))
    return [primitive for primitive in primitives if id(primitive) not in nodes]


def put_in(primitive: Primitive, root: Object) -> Object:
    """Add a primitive to a result. `hierarchy.build` and `wiring.wire` then give it its groups and relations."""
    obj = new_object(primitive, root)
    for collection in root.users_collection:
        collection.objects.link(obj)
    return obj


def take_out(objects: list[Object], root: Object) -> None:
    """Take primitives out of a result, and dissolve their groups. What has been worked on is only hidden."""
    if not objects:
        return
    groups = {group for obj in objects for group in _groups_of(obj)}
    leaving, layer = {*objects, *groups}, bpy.context.view_layer
    if layer.objects.active in leaving and root.name in layer.objects:  # the sidebar follows the active object
        layer.objects.active = root
    edited = {obj for obj in objects if not is_unedited(obj, root)} | set(reading.edited_groups([*groups], root))
    anchors.release(leaving, root)
    hierarchy.dissolve(groups, root)
    edited |= leaving & {child.parent for child in root.children_recursive}
    for obj in edited:
        records.unmark(obj)
        obj.name, obj.hide_render = f"{obj.name} Edited", obj.hide_render or obj in groups
        if obj.visible_get():
            obj.hide_set(True)
    remove([*leaving - edited])


def _groups_of(obj: Object) -> list[Object]:
    return [obj.parent, *_groups_of(obj.parent)] if records.role_of(obj.parent) == "group" else []
