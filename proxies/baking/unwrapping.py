"""UVs for a mesh: connected triangles that face one way make a chart, which is projected flat and packed."""

from collections.abc import Iterator

import numpy as np
import shapely

from ...detectors.arrays import Floats, Ints, Singles
from ...detectors.meshes.topology import connected
from .atlas import pack

_DIRECTIONS = np.vstack([np.eye(3), -np.eye(3)])
_STEEPEST = 0.4  # the least cosine between a triangle and the direction that it is seen from
_TEXELS_PER_PADDING = 256
_MOST_OVERLAP = 1e-3  # of a chart's area


def unwrapped(points: Floats, triangles: Ints, resolution: int) -> Singles:
    """(m, 3, 2), at one scale, with no chart mirrored or overlapping."""
    corners = points[triangles]
    vectors = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    normals = vectors / np.linalg.norm(vectors, axis=1, keepdims=True).clip(np.finfo(float).tiny)
    around = np.zeros(points.shape)
    np.add.at(around, triangles, vectors[:, None])
    # Going by the neighbourhood keeps a ragged surface in few charts.
    facing = np.where(normals @ _DIRECTIONS.T < _STEEPEST, -np.inf, around[triangles].sum(axis=1) @ _DIRECTIONS.T)
    sides = facing.argmax(axis=1)
    charts: list[tuple[np.ndarray, Floats]] = []
    for members in _connected(triangles, sides):
        mean = vectors[members].sum(axis=0)
        is_clear = (normals[members] @ mean).min() > _STEEPEST * np.linalg.norm(mean)
        charts += _flattened(
            corners, members, mean / np.linalg.norm(mean) if is_clear else _DIRECTIONS[sides[members[0]]]
        )
    sizes = np.array([flat.max(axis=(0, 1)) for _, flat in charts])
    padding = max(resolution // max(_TEXELS_PER_PADDING, 8 * int(len(charts) ** 0.5)), 1)
    layout, uvs = pack(sizes, resolution, padding), np.empty((len(triangles), 3, 2), np.float32)
    for (members, flat), corner in zip(charts, layout.corners, strict=True):
        uvs[members] = (corner + layout.scale * flat) / resolution
    return uvs


def _connected(triangles: Ints, sides: np.ndarray) -> list[np.ndarray]:
    """The runs of triangles that share edges and a side."""
    ends = np.sort(np.stack([triangles, np.roll(triangles, 1, axis=1)], axis=2).reshape(-1, 2))
    _, firsts, edges = np.unique(
        np.column_stack([ends, np.repeat(sides, 3)]), axis=0, return_index=True, return_inverse=True
    )
    runs = connected(len(triangles), np.arange(len(ends)) // 3, firsts[edges.ravel()] // 3)
    order = np.argsort(runs, kind="stable")
    return np.split(order, np.flatnonzero(np.diff(runs[order])) + 1)


def _flattened(corners: Floats, members: np.ndarray, direction: Floats) -> Iterator[tuple[np.ndarray, Floats]]:
    """Wider than high, from the origin. One that hides part of itself, as a spiral does, is halved by depth."""
    own = corners[members]
    x = np.cross(direction, np.eye(3)[np.abs(direction).argmin()])
    flat = own @ np.array([x, np.cross(direction, x)]).T / np.linalg.norm(x)
    polygons = shapely.polygons(flat)
    areas = shapely.area(polygons)
    if (
        shapely.union_all(polygons[shapely.is_valid(polygons)]).area < (1 - _MOST_OVERLAP) * areas.sum()
        and len(own) > 1
    ):
        for half in np.array_split(members[np.argsort(own.sum(axis=1) @ direction, kind="stable")], 2):
            yield from _flattened(corners, half, direction)
        return
    box = np.diff(shapely.get_coordinates(shapely.oriented_envelope(shapely.multipoints(flat.reshape(-1, 2)))), axis=0)
    across, up = max(box, key=np.linalg.norm, default=(1, 0))
    turned = flat @ np.array([[across, -up], [up, across]]) / (np.hypot(across, up) or 1)
    yield members, turned - turned.min(axis=(0, 1))
