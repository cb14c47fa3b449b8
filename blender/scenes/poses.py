"""Where the object of an element stands in the level frame, and how it has been moved since."""

import numpy as np
from bpy.types import Mesh, Object
from mathutils import Matrix

from ...detectors.arrays import Floats
from ...detectors.structure.elements import Element, Item, Storey
from .. import arrays, records
from ..frames import as_array
from .edits import moved

_THINNEST = 0.001  # metres; a scale of zero could not be undone
_MARKS = 32
_ROUNDING = 2e-6


def pose_of(element: Element) -> Floats:
    """An item is a stretched unit mesh. All else has its origin at its foot, so that scaling leaves that in place."""
    pose = np.eye(4)
    if isinstance(element, Item):
        pose[:3] = np.column_stack([element.axes.T * np.maximum(element.size, _THINNEST), element.center])
    elif not isinstance(element, Storey):
        pose[:3] = np.column_stack([element.axes.T, element.center - element.axes[2] * element.size[2] / 2])
    return pose


def place(obj: Object, pose: Floats) -> None:
    """Within its parent, if it has one."""
    obj.matrix_parent_inverse.identity()
    obj.matrix_basis = Matrix((np.linalg.pinv(in_level(obj.parent)) @ pose).tolist())


def in_level(obj: Object | None) -> Floats:
    """The matrix from an object to its root. World matrices would lose digits under a root that is far away."""
    if obj is None or records.role_of(obj) == "scene":
        return np.eye(4)
    own = obj.matrix_local if obj.constraints else obj.matrix_parent_inverse @ obj.matrix_basis
    return in_level(obj.parent) @ as_array(own)


def motion_of(obj: Object, element: Element) -> Floats | None:
    """From the element as it was found to the object as it is, unless they differ only by rounding."""
    built, now = pose_of(element), in_level(obj) @ applied(obj)
    if np.abs(now - built).max() < _ROUNDING * (1 + np.abs(built).max()):
        return None
    return now @ np.linalg.inv(built)


def mark_mesh(obj: Object, transform: Floats) -> None:
    """Note where some vertices are, less a transform that is already `applied` to them."""
    records.update(obj, marks=moved(_marks(obj), np.linalg.pinv(transform)).ravel().tolist())


def applied(obj: Object) -> Floats:
    """What Apply Transform or Set Origin has taken from the object's matrix and given to its mesh."""
    matrix = np.eye(4)
    if not isinstance(obj.data, Mesh) or obj.data.is_editmode:
        return matrix
    then, now = np.reshape(records.value(obj, "marks") or (), (-1, 3)), _marks(obj)
    if then.shape != now.shape or np.array_equal(then, now):
        return matrix
    middle = then.mean(axis=0)
    change = np.linalg.lstsq(then - middle, now - now.mean(axis=0) - (then - middle), rcond=1e-5)[0]
    matrix[:3, :3] += change.T
    matrix[:3, 3] = now.mean(axis=0) - matrix[:3, :3] @ middle
    return matrix if np.allclose(moved(then, matrix), now, rtol=0, atol=_THINNEST) else np.eye(4)


def _marks(obj: Object) -> Floats:
    points = arrays.positions(obj.data)
    return points[:: len(points) // _MARKS + 1].astype(np.float64)
