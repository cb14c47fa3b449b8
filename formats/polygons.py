"""Polygons to triangles."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..errors import PrimitivaError
from .capture import Capture

Indices = NDArray[np.int32]


def with_polygons(capture: Capture, corners: NDArray[Any], sizes: NDArray[Any]) -> Capture:
    """The capture as a mesh. `corners` holds the vertex indices of all polygons, which have `sizes` corners each.

    Triangles keep the order and winding of their polygons. A polygon of fewer than three corners gives none.
    """
    corners = vertex_indices(corners, len(capture.points))
    if not (sizes >= 3).any():
        return capture
    if (sizes == 3).all():
        return replace(capture, faces=corners.reshape(-1, 3), polygons=np.arange(len(sizes), dtype=np.int32))
    faces, polygons = _triangulate(capture.points, corners, sizes)
    return replace(capture, faces=faces, polygons=polygons)


def vertex_indices(values: NDArray[Any], vertex_count: int) -> Indices:
    """The values as indices, if each names a vertex."""
    if values.size and not (values.min() >= 0 and values.max() < vertex_count):
        raise PrimitivaError(f"a face refers to a vertex that is not among the {vertex_count:,} given")
    indices = np.ascontiguousarray(values, np.int32)
    if values.dtype.kind == "f" and (indices != values).any():
        raise PrimitivaError("a face has a vertex index that is not a whole number")
    return indices


def runs(starts: NDArray[Any], lengths: NDArray[Any], step: int = 1) -> NDArray[np.intp]:
    """`lengths[i]` positions from each `starts[i]` on, `step` apart, all in one array."""
    before = np.cumsum(lengths) - lengths
    return np.repeat(starts - before * step, lengths) + np.arange(lengths.sum()) * step


def fan(size: int) -> NDArray[np.intp]:
    """The (size - 2, 3) corners of the triangles round corner 0."""
    second = np.arange(1, size - 1)
    return np.column_stack([np.zeros_like(second), second, second + 1])


def strip(indices: NDArray[Any]) -> NDArray[Any]:
    """The triangles of a strip, all wound like its first. A negative index starts a new strip."""
    place = np.arange(len(indices))
    first = np.maximum.accumulate(np.where(indices < 0, place + 1, 0))
    triangles = np.column_stack([indices[:-2], indices[1:-1], indices[2:]])
    odd = (place - first)[:-2] % 2 == 1
    triangles[odd] = triangles[odd][:, [0, 2, 1]]
    return triangles[(triangles >= 0).all(axis=1)]


def _triangulate(points: NDArray[np.float64], corners: Indices, sizes: NDArray[Any]) -> tuple[Indices, Indices]:
    starts = np.cumsum(sizes) - sizes
    faces, polygons = [], []
    for size in np.unique(sizes[sizes >= 3]):
        members = np.flatnonzero(sizes == size)
        rings = corners[starts[members, None] + np.arange(size)]
        faces.append(_split_rings(points, rings).reshape(-1, 3))
        polygons.append(np.repeat(members, size - 2))
    owners = np.concatenate(polygons)
    order = np.argsort(owners, kind="stable")
    return np.concatenate(faces)[order], owners[order].astype(np.int32)


def _split_rings(points: NDArray[np.float64], rings: Indices) -> Indices:
    """(k, size - 2, 3) triangles for (k, size) polygons: a fan wherever none of its triangles folds over."""
    size = rings.shape[1]
    triangles = rings[:, fan(size)]
    if size == 3:
        return triangles
    spokes = points[rings] - points[rings[:, :1]]
    areas = np.cross(spokes[:, 1:-1], spokes[:, 2:])
    normals = areas.sum(axis=1)
    folded = np.flatnonzero((np.einsum("kij,kj->ki", areas, normals) < 0).any(axis=1))
    if size == 4:
        triangles[folded] = np.roll(rings[folded], -1, axis=1)[:, fan(4)]  # the other diagonal
    else:
        for polygon in folded:
            triangles[polygon] = rings[polygon, _clip_ears(spokes[polygon], normals[polygon])]
    return triangles


def _clip_ears(outline: NDArray[np.float64], normal: NDArray[np.float64]) -> NDArray[np.intp]:
    """The (size - 2, 3) corners of a concave polygon's triangles. Repeated corners leave triangles of no area."""
    from mapbox_earcut import triangulate_float64

    flat = np.ascontiguousarray(np.delete(outline, np.abs(normal).argmax(), axis=1))
    ears = triangulate_float64(flat, np.array([len(flat)], np.uint32)).reshape(-1, 3)
    first, second, third = outline[ears.T]
    backwards = np.cross(second - first, third - first) @ normal < 0
    triangles = np.zeros((len(flat) - 2, 3), np.intp)
    triangles[: len(ears)] = np.where(backwards[:, None], ears[:, ::-1], ears)
    return triangles
