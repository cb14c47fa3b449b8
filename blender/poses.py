"""Where the objects of a result are within its root.

Blender's world matrices are rounded at the root's distance from the origin, which can be hundreds of kilometres, and
again by each constraint. So parents and our own constraints are applied here, and one that is at rest changes no digit.
"""

from typing import Any

import numpy as np
from bpy.types import Object
from mathutils import Matrix
from numpy.typing import NDArray

from . import records
from .frames import as_array

Pose = NDArray[np.float64]  # 4 x 4

_STILL = np.eye(4)
_ROUNDING = 2e-6


def matrix_within(obj: Object, root: Object) -> Pose:
    """The object's transform in the root's space."""
    if obj == root:
        return _STILL
    if obj.parent is None or obj.parent_type != "OBJECT" or has_own_constraints(obj):
        return np.linalg.pinv(as_array(root.matrix_world)) @ as_array(obj.matrix_world)
    return motion(obj, root) @ as_array(obj.matrix_basis)


def motion(obj: Object, root: Object) -> Pose:
    """How its parents and the object that it follows have moved it."""
    offset, constraint = as_array(obj.matrix_parent_inverse), following(obj)
    if constraint and constraint.enabled:
        pose = anchor_pose(constraint.target, root)
        offset = _at_rest(pose @ as_array(constraint.inverse_matrix), pose) @ offset
    if obj.parent == root:
        return offset
    parent = matrix_within(obj.parent, root)
    return _at_rest(parent @ offset, parent)


def reparent(obj: Object, parent: Object, moved: Pose, root: Object) -> None:
    """Give the object a parent, and this `motion`. Its location and rotation stay those in the root's space."""
    obj.parent = parent
    obj.matrix_parent_inverse = Matrix((np.linalg.pinv(matrix_within(parent, root)) @ moved).tolist())


def following(obj: Object) -> Any:
    """The constraint by which the object follows an anchor, or None."""
    return next(filter(_is_ours, obj.constraints), None)


def has_own_constraints(obj: Object) -> bool:
    """Whether it has constraints that are the user's, or ours in a state that only Blender can evaluate."""
    constraints: Any = obj.constraints
    return any(not _is_ours(one) or one.influence != 1 or one.target.parent != obj.parent for one in constraints)


def leader_of(anchor: Object) -> Object | None:
    constraints: Any = anchor.constraints
    return next((one.target for one in constraints if one.type == "COPY_TRANSFORMS"), None)


def anchor_pose(anchor: Object, root: Object) -> Pose:
    """What an anchor's constraints give, within its parent: its leader's transform without the scale."""
    leader = leader_of(anchor)
    if leader is None:
        return as_array(anchor.matrix_basis)
    pose = matrix_within(leader, root)
    pose = pose.copy() if anchor.parent == root else np.linalg.pinv(matrix_within(anchor.parent, root)) @ pose
    pose[:3, :3] /= np.linalg.norm(pose[:3, :3], axis=0).clip(1e-30)
    if records.value(anchor, "is_pinned"):
        pose[:3, 3] = anchor.location
    return pose


def _is_ours(constraint: Any) -> bool:
    return constraint.type == "CHILD_OF" and records.role_of(constraint.target) == "anchor"


def _at_rest(change: Pose, pose: Pose) -> Pose:
    """No change at all, if it is only the rounding of a pose."""
    error = np.abs(change - _STILL)
    is_still = error[:3, :3].max() < _ROUNDING and error[:3, 3].max() <= _ROUNDING * np.abs(pose[:3, 3]).max()
    return _STILL if is_still else change
