"""Groups back from their objects."""

import bpy
import numpy as np
from bpy.types import Object

from ...detectors.assemblies.groups import Group, bounded, transformed, without_lost_parents
from ...detectors.model import Primitive
from .. import arrays, records, roster
from ..drivers import is_animated
from ..frames import kept
from ..inputs import our_modifier
from ..placement import origin_of
from ..poses import Pose, has_own_constraints, matrix_within
from ..primitives import fitted_primitive
from . import boxes, pipes
from .hierarchy import frame_of

_ROUNDING = 4e-6


def read_groups(
    root: Object, objects: list[Object], primitives: list[Primitive]
) -> tuple[list[Group], list[Primitive]]:
    """The groups of these primitives as they now are; and the primitives, with the edits of their boxes and pipes."""
    made = {records.value(obj, "id"): obj for obj in reversed(roster.group_objects(root))}
    present = [(made.get(group["id"]), group) for group in roster.groups(root, objects)]
    primitives, groups = list(primitives), {}
    # Boxes and pipes come first, so that a pattern is measured on its edited members.
    for obj, group in sorted(present, key=lambda pair: not records.is_whole(pair[0])):
        if obj is None and None in group["members"]:
            continue
        found = _with_members_left(group)
        members = [objects[member] for member in found["members"]]
        edited, replaced = _read_whole(obj, found, members, root) or (None, [])
        for member, primitive in zip(found["members"], replaced, strict=False):
            primitives[member] = primitive
        if edited is None:
            edited = _measured(found, members, [primitives[member] for member in found["members"]], obj, root)
        elif "path" in edited:
            bounds = bounded(np.array(edited["path"]), np.array(edited["axes"]))
            edited |= {"center": bounds["center"].tolist(), "size": (bounds["size"] + 2 * edited["radius"]).tolist()}
        groups[group["id"]] = edited
    return without_lost_parents([groups[group["id"]] for _, group in present if group["id"] in groups]), primitives


def edited_members(whole: Object, root: Object) -> dict[Object, Primitive]:
    """The primitives of one box or pipe, if editing it has changed them."""
    objects = [child for child in whole.children if records.role_of(child) == "primitive"]
    group = next((one for one in roster.groups(root, objects) if one["id"] == records.value(whole, "id")), None)
    if group is None:
        return {}
    found = _with_members_left(group)
    members = [objects[member] for member in found["members"]]
    return dict(zip(members, (_read_whole(whole, found, members, root) or (None, []))[1], strict=False))


def edited_groups(objects: list[Object], root: Object) -> list[Object]:
    """The groups among these whose own objects have been worked on."""
    groups = {group["id"]: group for group in roster.groups(root, [])} if objects else {}
    return [obj for obj in objects if not _is_unedited(obj, groups[records.value(obj, "id")], root)]


def _is_unedited(obj: Object, group: Group, root: Object) -> bool:
    if is_animated(obj) or has_own_constraints(obj) or len(obj.modifiers) > bool(our_modifier(obj)):
        return False
    if any(records.role_of(slot.material) != "material" for slot in obj.material_slots):
        return False
    is_recut = obj.type == "MESH" and (len(obj.data.vertices), len(obj.data.polygons)) != (8, 6)
    return not is_recut and _read_whole(obj, group, [], root) is None


def _with_members_left(group: Group) -> Group:
    places = [place for place, member in enumerate(group["members"]) if member is not None]
    return group | {key: [group[key][place] for place in places] for key in ("members", "sides") if key in group}


def _read_whole(
    obj: Object | None, group: Group, members: list[Object], root: Object
) -> tuple[Group, list[Primitive]] | None:
    return (pipes if "path" in group else boxes).read(obj, group, members, root) if records.is_whole(obj) else None


def _measured(group: Group, members: list[Object], edited: list[Primitive], obj: Object | None, root: Object) -> Group:
    """A group goes where its first member does, or its empty if it has none, and has the size of them all."""
    if "center" not in group or not (members or obj):
        return group
    origin, fitted = origin_of(root), [fitted_primitive(member) for member in members]
    if members and fitted == edited:
        return group
    seen = (fitted[0].extent.origin, fitted[0].extent.axes) if members else (group["center"], frame_of(group))
    before, after = _pose(seen[0] - origin, seen[1]), matrix_within(members[0] if members else obj, root)
    if not members and np.allclose(before, after, rtol=_ROUNDING, atol=_ROUNDING):
        return group
    left, scales, right = np.linalg.svd(after[:3, :3] @ before[:3, :3].T)
    turn, scale = left @ right, float(kept(1.0, scales[1], 1.0))
    moved = transformed(group, turn, scale, after[:3, 3] + origin - scale * turn @ seen[0])
    if members:
        bounds = bounded(np.vstack([_points(member, root) for member in members]) + origin, np.array(moved["axes"]))
        moved["size"] = bounds["size"].tolist()
        if "circle_radius" not in group:
            moved["center"] = bounds["center"].tolist()
    if "radius" in group and "path" not in group and (radii := [one.parameters.get("radius") for one in edited]):
        moved["radius"] = float(np.mean([radius for radius in radii if radius] or group["radius"]))
    return moved


def _pose(origin: np.ndarray, axes: np.ndarray) -> Pose:
    pose = np.eye(4)
    pose[:3, :3], pose[:3, 3] = np.transpose(axes), origin
    return pose


def _points(obj: Object, root: Object) -> np.ndarray:
    """The corners of what the object shows, in the root's space."""
    matrix = matrix_within(obj, root)
    shown = obj.evaluated_get(bpy.context.evaluated_depsgraph_get())
    return arrays.positions(shown.data) @ matrix[:3, :3].T + matrix[:3, 3]
