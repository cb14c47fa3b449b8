"""Objects that stand on the ground, as upright boxes and cylinders (after Carr and others 2012).

What rises above the ground is cast down on a map, mean shift finds the objects on that, and each is bounded. Their
surfaces are found as `segments` finds them.
"""

from typing import Any, NamedTuple

import numpy as np

from ...options import AXES
from ..arrays import Flags, Floats, Ints
from ..grouping import members_by_label
from ..model import Model, Primitive
from ..vectors import frame_about
from ..working import distinct_rows
from .footprints import LEVEL, objects_on_map, upright_bounds
from .segments import propose

__all__ = ["groups", "propose"]

_PIXEL = 2.0  # in spacings: wide enough for a surface to leave few pixels empty
_MOST_PIXELS = 400  # along the map's side
_FEWEST_POINTS = 30
_CROWD = 5  # points in a voxel, below which those on no primitive are strays
_LARGEST_HOLE = 0.2  # of the scene's width: the side of the largest outline that is taken for solid
_SHELL = 0.5  # of the scene's width: a plane this long is a wall, a ceiling or more ground


class _Ground(NamedTuple):
    origin: Floats
    frame: Floats  # rows x, y and up
    clearance: float  # points up to this height are the ground's own


def groups(model: Model, points: Floats, options: dict[str, Any]) -> list[dict[str, Any]]:
    """One for each object, the largest first."""
    rows = distinct_rows(points)
    points, labels = points[rows], model.labels[rows]
    ground = _ground(model, points, options["up"])
    if ground is None:
        model.warnings.append("No objects: there is no plane to take for the ground; say which axis is up")
        return []
    local = (points - ground.origin) @ ground.frame.T
    supports = np.bincount(labels + 1, minlength=len(model.primitives) + 1)[1:]
    return [
        {"id": number, **_group(model, ground, local[own], _members(labels[own], supports), supports)}
        for number, own in enumerate(_objects(model, local, labels, ground.clearance))
    ]


def _objects(model: Model, local: Floats, labels: Ints, clearance: float) -> list[Ints]:
    """The rows of each object among these points in the ground's frame."""
    low, high = np.quantile(local[:, :2], (0.001, 0.999), axis=0)
    width = float((high - low).max())
    pixel = max(_PIXEL * model.spacing, width / _MOST_PIXELS)
    mapped = ((local[:, :2] >= low - 0.1 * width) & (local[:, :2] <= high + 0.1 * width)).all(axis=1)
    shell = np.array([*(_is_shell(one, width) for one in model.primitives), False])  # the last is for no label
    standing = np.flatnonzero(mapped & (local[:, 2] > clearance) & ~shell[labels]).astype(np.int32)
    standing = standing[(labels[standing] >= 0) | _crowded(local[standing], 2 * pixel)]
    if not len(standing):
        return []
    objects = objects_on_map(local[standing, :2], pixel, (_LARGEST_HOLE * width) ** 2)
    parts = [standing[own] for own in members_by_label(objects, objects.max() + 1) if len(own) >= _FEWEST_POINTS]
    return sorted(parts, key=len, reverse=True)


def _group(model: Model, ground: _Ground, local: Floats, members: list[int], supports: Ints) -> dict[str, Any]:
    dominant = [model.primitives[label] for label in members if supports[label] > 0.4 * len(local)]
    kind, center, axes, size = upright_bounds(local, _axis_on_map(dominant, ground))
    return {
        "kind": kind,
        "members": members,
        "center": (ground.origin + center @ ground.frame).tolist(),
        "axes": (axes @ ground.frame).tolist(),
        "size": size.tolist(),
    }


def _ground(model: Model, points: Floats, up: str | None) -> _Ground | None:
    """Without `up`, it is the largest plane, and up is the side that has more points over it."""
    planes = [one for one in model.primitives if one.kind == "plane"]
    if up:
        return _ground_below(np.vstack([np.eye(3), -np.eye(3)])[AXES.index(up)], planes, points, model.tolerance)
    if not planes:
        return None
    ground = _ground_on(planes[0], np.array(planes[0].parameters["normal"]))
    extent = planes[0].extent
    places, (low, high) = (points - extent.origin) @ np.transpose(extent.axes[:2]), extent.bounds.T
    heights = (points[((places >= low) & (places <= high)).all(axis=1)] - ground.origin) @ ground.frame[2]
    upside_down = np.count_nonzero(heights < -ground.clearance) > np.count_nonzero(heights > ground.clearance)
    return _ground_on(planes[0], -ground.frame[2]) if upside_down else ground


def _ground_below(up: Floats, planes: list[Primitive], points: Floats, tolerance: float) -> _Ground:
    """The lowest of the large level planes, if few points are under it; or else the level of the lowest points."""
    heights = points @ up
    level = [one for one in planes if abs(up @ one.parameters["normal"]) >= LEVEL]
    large = [one for one in level if one.support >= 0.1 * level[0].support]
    if lowest := min(large, key=lambda one: up @ one.parameters["point"], default=None):
        normal = np.array(lowest.parameters["normal"])
        ground = _ground_on(lowest, normal * np.sign(normal @ up))
        if np.mean((points - ground.origin) @ ground.frame[2] < -ground.clearance) < 0.25:
            return ground
    origin = points[np.argpartition(heights, len(heights) // 200)[len(heights) // 200]]
    return _Ground(origin, np.array(frame_about(tuple(up.tolist()))), 2 * tolerance)


def _ground_on(plane: Primitive, up: Floats) -> _Ground:
    return _Ground(np.array(plane.parameters["point"]), np.array(frame_about(tuple(up.tolist()))), 2 * plane.tolerance)


def _is_shell(primitive: Primitive, width: float) -> bool:
    return primitive.kind == "plane" and np.ptp(primitive.extent.bounds, axis=1).max() > _SHELL * width


def _crowded(points: Floats, side: float) -> Flags:
    voxels = np.floor(points / side).clip(-(2**19), 2**19).astype(np.int64) @ (1 << 42, 1 << 21, 1)
    _, voxel, counts = np.unique(voxels, return_inverse=True, return_counts=True)
    return counts[voxel] >= _CROWD


def _members(labels: Ints, supports: Ints) -> list[int]:
    """The primitives that have most of their points among these."""
    return np.flatnonzero(2 * np.bincount(labels + 1, minlength=len(supports) + 1)[1:] > supports).tolist()


def _axis_on_map(primitives: list[Primitive], ground: _Ground) -> Floats | None:
    """Where the axis of the first upright cylinder meets the map."""
    for one in primitives:
        if one.kind == "cylinder" and abs(ground.frame[2] @ one.parameters["axis"]) >= LEVEL:
            return ground.frame[:2] @ (one.parameters["point"] - ground.origin)
    return None
