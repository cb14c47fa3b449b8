"""A layout as the primitives and groups of the result format. Needs numpy only."""

from typing import Any

import numpy as np

from ...arrays import Floats, Ints
from ...assemblies.groups import SIDES, Group
from ...model import Extent, Primitive
from ..view import View
from .blocks import EYE, FAR, Layout, axes_of, bounds_of, corners_of, rendered

_KINDS = ("wall", "wall", "wall", "wall", "floor", "ceiling")
_LEAST_SHARE = 0.001  # of the picture, for a side of the room
_OPEN_REACH = 8.0  # a floor that runs to the horizon ends this far off, or behind the last box


def described(layout: Layout, view: View, scale: float) -> tuple[list[Primitive], list[Group], Ints]:
    """The planes that are seen, the groups, and each pixel's plane. Lengths are multiplied by `scale`."""
    rays = view.rays(np.indices(view.size).T)
    blocks = [layout.room, *(box.block for box in layout.boxes)]
    faces = rendered(blocks, rays)[1]
    counts = np.bincount(faces.ravel() + 1, minlength=6 * len(blocks) + 1)[1:]
    is_absent = np.abs(bounds_of(layout.room)).ravel() >= FAR
    counts[:6] *= ~is_absent & (counts[:6] >= _LEAST_SHARE * faces.size)
    seen = [face for face in np.argsort(-counts, kind="stable").tolist() if counts[face]]
    numbers = np.full(len(counts) + 1, -1, np.int32)
    numbers[seen] = np.arange(len(seen))
    bounds = [scale * one for one in (_room_bounds(layout, rays, counts[:6] > 0), *map(bounds_of, blocks[1:]))]
    planes = [
        _plane(number, bounds[face // 6], axes_of(blocks[face // 6]), face, int(counts[face]))
        for number, face in enumerate(seen)
    ]
    groups = [_surface(planes[numbers[side]], side, layout) for side in (4, 5, 0, 1, 2, 3) if counts[side]]
    for number, box in enumerate(layout.boxes, 1):
        members, axes = numbers[6 * number : 6 * number + 6], axes_of(box.block)
        groups.append(
            {
                "kind": "box",
                "members": members[members >= 0].tolist(),
                "center": (bounds[number].mean(axis=1) @ axes).tolist(),
                "axes": axes.tolist(),
                "size": np.ptp(bounds[number], axis=1).tolist(),
                "sides": [side for side, member in zip(SIDES, members, strict=True) if member >= 0],
                "inferred": [side for side, member in zip(SIDES, members, strict=True) if member < 0],
                "confidence": box.confidence,
                "assumed": box.assumed,
            }
        )
    return planes, [{"id": number, **group} for number, group in enumerate(groups)], numbers[faces]


def _room_bounds(layout: Layout, rays: Floats, is_seen: Any) -> Floats:
    """The sides that are seen, and elsewhere as far as the picture and the boxes reach."""
    rays = np.concatenate([rays[0], rays[-1], rays[:, 0], rays[:, -1], rays[::8, ::8].reshape(-1, 3)])
    depths, sides = rendered([layout.room], rays)
    points = (rays * depths[:, None] + [0, 0, EYE])[is_seen[sides]]
    room = bounds_of(layout.room)
    reach = max([_OPEN_REACH, *np.abs(room.ravel()[is_seen])])
    corners = [corners_of(box.block) for box in layout.boxes]
    points = np.concatenate([points.clip(-reach, reach), *corners, np.empty((0, 3))])
    if not len(points):
        return room
    bounds = np.where(is_seen.reshape(3, 2), room, np.column_stack([points.min(axis=0), points.max(axis=0)]))
    bounds[2, 0] = 0
    return bounds


def _plane(number: int, bounds: Floats, axes: Floats, face: int, support: int) -> Primitive:
    """Its normal points into the room, or out of a box. On an upright one, y points up."""
    axis, end = divmod(face % 6, 2)
    normal = axes[axis] * (1 if bool(end) == (face >= 6) else -1)
    upward = axes[1 if axis == 2 else 2]
    frame = np.array([np.cross(upward, normal), upward, normal]) + 0.0
    middle = bounds.mean(axis=1)
    middle[axis] = bounds[axis, end]
    half = np.abs(frame[:2] @ axes.T) @ np.ptp(bounds, axis=1) / 2
    origin, outline = (middle @ axes).tolist(), half * [[-1, -1], [1, -1], [1, 1], [-1, 1]]
    extent = Extent(origin, frame.tolist(), [outline.tolist()])
    return Primitive(number, "plane", {"point": origin, "normal": frame[2].tolist()}, extent, support)


def _surface(plane: Primitive, side: int, layout: Layout) -> Group:
    """It has no thickness. A wall's axes run along it, across it and up, as in a scene."""
    (along, upward, normal), (length, width) = np.array(plane.extent.axes), np.ptp(plane.extent.bounds, axis=1).tolist()
    is_wall = _KINDS[side] == "wall"
    return {
        "kind": _KINDS[side],
        "members": [plane.id],
        "center": plane.extent.origin,
        "axes": (np.array([along, -normal, upward] if is_wall else np.eye(3)) + 0.0).tolist(),
        "size": [length, 0.0, width] if is_wall else [length, width, 0.0],
        "confidence": float(layout.confidences[side]),
        "assumed": ["center"] * (side in layout.guessed),
    }
