"""Showing a result at another level of its merge tree. Needs no numba."""

import bpy
from bpy.types import Object

from ..detectors.detail.levels import level
from ..detectors.model import Primitive
from . import labels, records, snapshots
from .arrays import require_stored
from .primitives import is_unedited, new_object
from .results import primitive_objects, stored_tree


def show_level(root: Object, count: int) -> None:
    """Make the result `count` primitives, or all that were found. Objects that both levels have stay as they are."""
    tree = stored_tree(root)
    if tree is None:
        return
    painted = [obj for obj in {records.value(root, "labelled"), records.value(root, "copy")} if obj]
    require_stored([*root.children_recursive, *painted])
    (before, _), (after, places) = level(tree, records.value(root, "count")), level(tree, count)
    leaving = {one.id for one in _without(before, after)}
    objects = {obj: records.fit(obj)["id"] for obj in primitive_objects(root)}
    _remove([obj for obj, number in objects.items() if number in leaving], root)
    staying = {obj: number for obj, number in objects.items() if number not in leaving}
    added = {_add(primitive, root): primitive.id for primitive in _without(after, before)}
    ranks = {primitive.id: rank for rank, primitive in enumerate(after, 1)}
    for obj, number in (staying | added).items():
        records.update(obj, rank=ranks.get(number, len(ranks) + 1))
    records.update(root, count=len(after))
    for obj in painted:
        labels.repaint(obj.data, after, places)
    snapshots.refresh(added, bpy.context.evaluated_depsgraph_get())


def _without(primitives: list[Primitive], others: list[Primitive]) -> list[Primitive]:
    nodes = set(map(id, others))
    return [primitive for primitive in primitives if id(primitive) not in nodes]


def _add(primitive: Primitive, root: Object) -> Object:
    obj = new_object(primitive, root)
    for collection in root.users_collection:
        collection.objects.link(obj)
    return obj


def _remove(objects: list[Object], root: Object) -> None:
    """One that has been worked on is only hidden, and leaves the result."""
    layer = bpy.context.view_layer
    if layer.objects.active in objects and root.name in layer.objects:  # the sidebar follows the active object
        layer.objects.active = root
    parents = {child.parent for child in root.children_recursive}
    unwanted = [obj for obj in objects if obj not in parents and is_unedited(obj, root)]
    for obj in set(objects) - set(unwanted):
        records.unmark(obj)
        obj.name = f"{obj.name} Edited"
        if obj.visible_get():
            obj.hide_set(True)
    bpy.data.batch_remove([*unwanted, *(obj.data for obj in unwanted if obj.data.users == 1)])
