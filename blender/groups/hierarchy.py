"""Putting a result's primitives under their groups, and taking them out again. Neither moves anything."""

from collections.abc import Collection

import bpy
import numpy as np
from bpy.types import Object

from ...detectors.assemblies.groups import Group
from .. import records, roster
from ..drivers import undrive
from ..frames import set_frame, squared
from ..placement import origin_of
from ..poses import motion, reparent
from ..relations import anchors
from . import boxes, pipes, sharing


def build(root: Object, added: Collection[Object] | None = None) -> list[Object]:
    """Make the recorded groups that have all their members but no object: all, or those that `added` complete."""
    if not records.value(root, "members"):  # a file of version 0.1 stays as flat as it is
        return []
    objects, made = (
        roster.primitive_objects(root),
        {records.value(obj, "id"): obj for obj in roster.group_objects(root)},
    )
    groups = roster.groups(root, objects)
    whole = (group for group in groups if None not in group["members"] and group["id"] not in made)
    members = {group["id"]: [objects[member] for member in group["members"]] for group in whole}
    wanted = {number for number, own in members.items() if added is None or any(obj in added for obj in own)}
    new = [(_new_object(group, members[group["id"]], root), group) for group in groups if group["id"] in wanted]
    if not new:
        return []
    boxes.share_meshes([(obj, group) for obj, group in new if "sides" in group])
    made |= {group["id"]: obj for obj, group in new}
    parents = {made[one["id"]]: made[one["parent"]] for one in groups if {one["id"], one.get("parent")} <= made.keys()}
    for obj, group in sorted(new, key=lambda pair: (-len(pair[1]["members"]), pair[0] in parents)):
        parents |= dict.fromkeys(members[group["id"]], obj)  # the smallest group has the last word
    parents = {obj: parent for obj, parent in parents.items() if obj.parent == root}
    anchors.release(parents, root)
    for obj, parent in parents.items():
        reparent(obj, parent, motion(obj, root), root)
    for obj, group in new:
        _share(obj, group, members[group["id"]])
    for obj, group in new:  # last, as each change of visibility has Blender sort its objects again
        _show(members[group["id"]] if records.is_whole(obj) else [], False)
    return [obj for obj, _ in new]


def dissolve(groups: Collection[Object], root: Object) -> None:
    """Hand these groups' children to their parents. The groups' own objects are left for the caller to remove."""
    anchors.release(groups, root)
    children = [obj for obj in root.children_recursive if obj.parent in groups]
    for obj, moved in [(obj, motion(obj, root)) for obj in children]:
        parent = obj.parent
        if records.is_whole(parent) and records.role_of(obj) == "primitive":
            _show([obj], True)
        if records.role_of(parent) == "group" and records.value(parent, "kind") == "capped_cylinder":
            undrive(obj, "delta_location")
            undrive(obj, "delta_scale")
        while parent in groups:
            parent = parent.parent
        reparent(obj, parent, moved, root)
    for obj in (obj for obj in root.children_recursive if obj.animation_data):
        for group in groups:
            undrive(obj, source=group)


def object_name(group: Group) -> str:
    return f"{group.get('layout', '')} {group['kind']} {group['id']}".replace("_", " ").strip().title()


def frame_of(group: Group) -> np.ndarray:
    """A square, right-handed frame for axes that may be neither."""
    frame = squared(group.get("axes", np.eye(3)))
    return frame * [[1], [1], [np.sign(np.linalg.det(frame))]]


def _new_object(group: Group, members: list[Object], root: Object) -> Object:
    frame = frame_of(group)
    data = (
        boxes.new_mesh(group, frame, members)
        if "sides" in group
        else pipes.new_curve(group)
        if "path" in group
        else None
    )
    obj = bpy.data.objects.new(object_name(group), data)
    obj.parent = root
    set_frame(obj, group.get("center", origin_of(root)) - origin_of(root), frame)
    records.mark(obj, "group", id=group["id"], kind=group["kind"], is_whole=data is not None)
    if data is None:
        obj.empty_display_size = max(group.get("size", [0.0])) / 8
    else:
        data.name, obj.color = obj.name, members[0].color
    if "path" in group:
        pipes.add_modifier(obj, group)
    for collection in root.users_collection:
        collection.objects.link(obj)
    return obj


def _share(obj: Object, group: Group, members: list[Object]) -> None:
    if group["kind"] == "capped_cylinder":
        sharing.fasten_caps(members[0], members[1:])
    elif group["kind"] == "pattern":
        sharing.share_mesh(members)
        if "radius" in group:
            sharing.share_diameter(obj, group, members)


def _show(objects: list[Object], is_shown: bool) -> None:
    layer = bpy.context.view_layer
    if any(obj.name not in layer.objects for obj in objects):
        layer.update()  # Blender 5 lists a newly linked object only after this
    for obj in objects:
        obj.hide_render = not is_shown
        if obj.name in layer.objects:
            obj.hide_set(not is_shown)
