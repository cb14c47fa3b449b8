"""Setting a result right after some of its objects have been deleted by Blender's own means."""

from bpy.types import Object

from . import records, roster
from .results import remove


def adopt_orphans(root: Object) -> None:
    """What a deleted group held goes to the root. The hidden members of a box or a pipe go with it."""
    loose = {obj for collection in root.users_collection for obj in collection.objects if obj.parent is None}
    tops = {obj for obj in loose if records.role_of(obj) in ("primitive", "group", "anchor")}
    strays = [obj for top in tops for obj in (top, *top.children_recursive) if records.role_of(obj) == "primitive"]
    if not strays:
        return
    objects, made = roster.primitive_objects(root) + strays, roster.group_objects(root)
    made += [obj for top in tops for obj in (top, *top.children_recursive) if records.role_of(obj) == "group"]
    ids, groups = {records.value(obj, "id") for obj in made}, roster.groups(root, objects)
    lost = [group for group in groups if group["id"] not in ids and None not in group["members"]]
    freed = {objects[member] for group in lost for member in group["members"]}
    within = {objects[member] for group in lost if "sides" in group or "path" in group for member in group["members"]}
    for top in tops:
        if records.role_of(top) == "anchor" or freed & {top, *top.children_recursive}:
            top.parent = root
            top.matrix_parent_inverse.identity()
    roster.amend(root, objects, "groups", [one for one in groups if one not in lost and None not in one["members"]])
    remove([*within])
