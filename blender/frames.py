"""An object's transform, to and from double precision."""

import math
from typing import Any

import numpy as np
from bpy.types import Object
from numpy.typing import ArrayLike, NDArray

_ROUNDING = 1e-6  # relative changes below this come from Blender's single precision, not from an edit


def kept(fitted: ArrayLike, current: ArrayLike, scale: ArrayLike) -> NDArray[np.float64]:
    """Current values, but the fitted ones wherever they differ only by rounding at this scale."""
    return np.where(np.abs(np.subtract(current, fitted)) <= _ROUNDING * np.abs(scale), fitted, current)


def kept_axes(fitted: ArrayLike, current: NDArray[np.float64]) -> NDArray[np.float64]:
    """As `kept`, but all or none, so that the axes stay square."""
    return np.array(fitted) if np.allclose(current, fitted, rtol=0, atol=_ROUNDING) else current


def squared(axes: ArrayLike) -> NDArray[np.float64]:
    """The nearest square frame of unit length."""
    left, _, right = np.linalg.svd(np.asarray(axes))
    return left @ right


def set_frame(obj: Object, origin: ArrayLike, axes: ArrayLike) -> None:
    """Place an object within its parent. `axes` are the rows x, y and z."""
    obj.location = np.asarray(origin).tolist()
    obj.rotation_euler = _euler_angles(np.transpose(axes))


def reset_transform(obj: Object) -> None:
    """Clear all that `set_frame` does not set."""
    obj.rotation_mode, obj.scale, obj.delta_scale = "XYZ", (1, 1, 1), (1, 1, 1)
    obj.delta_location = obj.delta_rotation_euler = (0, 0, 0)
    obj.matrix_parent_inverse.identity()


def as_array(matrix: Any) -> NDArray[np.float64]:
    return np.array(matrix, np.float64)


def _euler_angles(rotation: NDArray[np.float64]) -> tuple[float, float, float]:
    """XYZ angles. Blender's own conversion loses digits where X is nearly upright."""
    about_z = math.atan2(rotation[1, 0], rotation[0, 0])
    cos, sin = math.cos(about_z), math.sin(about_z)
    rest = np.array([[cos, sin, 0], [-sin, cos, 0], [0, 0, 1]]) @ rotation
    return math.atan2(-rest[1, 2], rest[1, 1]), math.atan2(-rest[2, 0], rest[0, 0]), about_z
