"""How far points are from their primitives.

These are the distances of `shapes`, for whole arrays and without numba. A test holds the two together.
"""

import math

import numpy as np

from ..arrays import Floats, Ints
from ..model import Model, Primitive

_FEW_VERTICES = 12
_BLOCK = 32_768  # rows that go through all steps together, while they are in the cache


def deviations(primitive: Primitive, points: Floats) -> Floats:
    """The distances of (n, 3) points from the whole surface: positive out of the material, or else out of the curve."""
    values = np.empty(len(points))
    for start in range(0, len(points), _BLOCK):
        values[start : start + _BLOCK] = _distances(primitive, points[start : start + _BLOCK])
    return -values if primitive.hole else values


def rows_by_label(labels: Ints) -> dict[int, Ints]:
    """The rows that carry each label, -1 among them."""
    narrow = labels.astype(np.int16) if labels.max(initial=0) < 2**15 else labels  # numpy radix-sorts only these
    order, counts = np.argsort(narrow, kind="stable").astype(np.int32), np.bincount(labels + 1)
    present = np.flatnonzero(counts)
    return dict(zip((present - 1).tolist(), np.split(order, np.cumsum(counts[present])[:-1]), strict=False))


def points_of(model: Model, points: Floats, faces: Ints | None) -> list[Floats]:
    """The points of each primitive, or the vertices of its faces."""
    rows = rows_by_label(np.asarray(model.labels))
    members = (rows.get(label, np.empty(0, np.int32)) for label in range(len(model.primitives)))
    owned = [points.take(own if faces is None else np.unique(faces[own]), axis=0) for own in members]
    owned = [own if np.isfinite(own).all() else own[np.isfinite(own).all(axis=1)] for own in owned]
    return owned if faces is None else list(map(_accepted, model.primitives, owned))


def _accepted(primitive: Primitive, vertices: Floats) -> Floats:
    """Border faces of a scanned mesh have corners on the next surface. If most are off, it was the shape that moved."""
    is_near = np.abs(deviations(primitive, vertices)) <= 1.01 * primitive.max_error
    return vertices[is_near] if 2 * is_near.sum() > len(vertices) > _FEW_VERTICES else vertices


def rms(distances: Floats) -> float:
    return float(np.linalg.norm(distances) / np.sqrt(max(len(distances), 1)))


def _distances(primitive: Primitive, points: Floats) -> Floats:
    kind, given = primitive.kind, primitive.parameters
    offsets = points - next(given[name] for name in ("point", "center", "apex") if name in given)
    if kind == "plane":
        return offsets @ given["normal"]
    if kind == "sphere":
        return _lengths(offsets) - given["radius"]
    if kind == "ellipsoid":
        ball = offsets @ np.transpose(given["axes"]) / given["radii"]
        level = _lengths(ball)
        return level * (level - 1) / _lengths(ball / given["radii"]).clip(1e-300)
    height = offsets @ given["axis"]
    reach = _lengths(offsets - np.outer(height, given["axis"]))
    if kind == "cylinder":
        return reach - given["radius"]
    if kind == "cone":
        return reach * math.cos(given["half_angle"]) - height * math.sin(given["half_angle"])
    return np.sqrt(np.square(reach - given["major_radius"]) + np.square(height)) - given["minor_radius"]


def _lengths(vectors: Floats) -> Floats:
    return np.sqrt(np.einsum("ij,ij->i", vectors, vectors))
