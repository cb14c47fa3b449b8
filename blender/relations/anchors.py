"""One object following another, by native constraints.

An anchor is an empty that copies its leader's transform without the scale, and each follower is a Child Of it. A Child
Of that leaves out channels itself goes through Euler angles, and would move an upright wall visibly.
"""

from collections.abc import Collection
from typing import Any

import bpy
import numpy as np
from bpy.types import Object
from mathutils import Matrix

from .. import records
from ..frames import set_frame, squared
from ..poses import anchor_pose, following, leader_of, matrix_within, motion, reparent


def new_anchor(leader: Object, parent: Object, name: str, kind: str, root: Object) -> Object:
    """That of a parallel relation is pinned: it turns with its leader, but does not move with it."""
    is_pinned = kind == "parallel"
    anchor = bpy.data.objects.new(name, None)
    anchor.parent, anchor.empty_display_size, anchor.hide_select = parent, 1e-4, True
    records.mark(anchor, "anchor", kind=kind, is_pinned=is_pinned)
    pose = np.linalg.pinv(matrix_within(parent, root)) @ matrix_within(leader, root)
    place = pose[:3, 3]
    set_frame(anchor, place, squared(pose[:3, :3].T))  # so that nothing jumps if the leader is deleted
    copying: Any = anchor.constraints.new("COPY_TRANSFORMS")
    copying.target = leader
    _limit(anchor, "LIMIT_SCALE", [1.0, 1.0, 1.0])
    if is_pinned:
        _limit(anchor, "LIMIT_LOCATION", place.tolist())
    for collection in root.users_collection:
        collection.objects.link(anchor)
    return anchor


def follow(followers: list[Object], anchor: Object, root: Object) -> None:
    """From now on these siblings of the anchor move with it. Nothing moves yet."""
    inverse = Matrix(np.linalg.pinv(anchor_pose(anchor, root)).tolist())
    for obj in followers:
        constraint: Any = obj.constraints.new("CHILD_OF")
        constraint.name, constraint.target = records.value(anchor, "kind").replace("_", " ").title(), anchor
        # The anchor brings their parent's transform with it, which would otherwise count twice.
        constraint.owner_space, constraint.space_object = "CUSTOM", obj.parent
        constraint.inverse_matrix, constraint.set_inverse_pending = inverse, False


def unfollow(obj: Object, root: Object) -> None:
    """The object stays where it is."""
    if constraint := following(obj):
        moved = motion(obj, root)
        obj.constraints.remove(constraint)
        reparent(obj, obj.parent, moved, root)


def release(leaving: Collection[Object], root: Object) -> None:
    """Free all that depends on objects which are about to leave the result, or to get another parent."""
    for obj in root.children_recursive:
        constraint = following(obj)
        if constraint and any(one in leaving for one in (obj, obj.parent, leader_of(constraint.target))):
            unfollow(obj, root)
    remove_idle(root)


def remove_idle(root: Object) -> None:
    objects = root.children_recursive
    used = {constraint.target for constraint in map(following, objects) if constraint}
    if idle := [obj for obj in objects if records.role_of(obj) == "anchor" and obj not in used]:
        bpy.data.batch_remove(idle)


def _limit(anchor: Object, kind: Any, values: list[float]) -> None:
    constraint = anchor.constraints.new(kind)
    constraint.owner_space = "LOCAL"
    for axis, value in zip("xyz", values, strict=True):
        for bound in (f"min_{axis}", f"max_{axis}"):
            setattr(constraint, f"use_{bound}", True)
            setattr(constraint, bound, value)
