"""Planes to and from ordinary mesh."""

from collections import defaultdict
from dataclasses import replace
from itertools import pairwise

import numpy as np
from bpy.types import Mesh
from mathutils.geometry import delaunay_2d_cdt
from numpy.typing import NDArray

from ..detectors.model import Extent, Primitive
from ..errors import PrimitivaError
from .arrays import Polygons
from .frames import kept, kept_axes

_FEWEST_POLYGONS = 5  # the triangulator's mode that keeps only the edges needed to bridge holes


def polygons(extent: Extent) -> Polygons:
    """The outlines less their holes, in the plane's own frame, in as few polygons as Blender allows."""
    corners = np.concatenate(extent.loops)
    rings = [list(range(*ends)) for ends in pairwise(np.cumsum([0, *map(len, extent.loops)]).tolist())]
    has_holes = len(rings) > 1 and any(_area(np.array(loop)) < 0 for loop in extent.loops)
    faces = _bridged(corners, rings) if has_holes else rings
    return Polygons.of_lists(np.column_stack([corners, np.zeros(len(corners))]), faces)


def read(mesh: Mesh, fitted: Primitive, origin: NDArray[np.float64], axes: NDArray[np.float64]) -> Primitive:
    """The plane of a mesh in this frame. `axes` are rows, with the object's scale in them."""
    shape, seen = Polygons.of_mesh(mesh), fitted.extent
    same_frame = origin.tolist() == seen.origin and axes.tolist() == seen.axes
    as_built = polygons(seen)
    if same_frame and shape.same_as(replace(as_built, points=as_built.points.astype(np.float32))):
        return fitted
    points = shape.points.astype(np.float64)
    if points.shape == as_built.points.shape:
        points = kept(as_built.points, points, as_built.points)
    outlines = [points[ring] @ axes for ring in _boundary(shape)]
    if np.linalg.det(axes) < 0:  # Blender shows a mirrored face with its front still to the front
        outlines = [outline[::-1] for outline in outlines]
    extent = _flattened(outlines, origin, axes, seen, mesh.name)
    parameters = dict(fitted.parameters)
    if extent.origin != seen.origin or extent.axes != seen.axes:
        parameters = {"point": extent.origin, "normal": extent.axes[2]}
    return replace(fitted, parameters=parameters, extent=extent)


def _area(loop: NDArray[np.float64]) -> float:
    """Positive for an outline, and negative for a hole."""
    u, v = (loop - loop[0]).T
    return float(u[:-1] @ v[1:] - u[1:] @ v[:-1]) / 2


def _edges(ring: list[int]) -> list[tuple[int, int]]:
    return list(pairwise([*ring, ring[0]]))


def _bridged(corners: NDArray[np.float64], rings: list[list[int]]) -> list[list[int]]:
    unit_corners = (corners / np.abs(corners).max()).tolist()
    _, _, faces, sources, _, _ = delaunay_2d_cdt(unit_corners, [], rings, _FEWEST_POLYGONS, 1e-7)
    # Corners that coincide are merged, and the first stands for them all.
    merged = {corner: same[0] for same in sources for corner in same}
    boundary = {(merged[a], merged[b]) for ring in rings for a, b in _edges(ring)}
    faces = [[sources[vertex][0] for vertex in face if sources[vertex]] for face in faces]
    # Some versions fill the holes too. The surface is what lies to the left of a loop.
    return [face for face in faces if len(face) > 2 and not boundary.isdisjoint(_edges(face))]


def _boundary(shape: Polygons) -> list[list[int]]:
    """The rings of edges that have a face on their left only."""
    faces = np.split(shape.corners, shape.starts[1:]) if len(shape.starts) else []
    edges = {edge for face in faces for edge in _edges(face.tolist())}
    onward = defaultdict(list)
    for start, end in sorted(edges):
        if (end, start) not in edges:
            onward[start].append(end)
    rings = []
    for first, exits in list(onward.items()):
        while exits:
            ring = [first]
            while onward[ring[-1]] and (following := onward[ring[-1]].pop()) != first:
                ring.append(following)
            rings.append(ring)
    return rings


def _flattened(
    outlines: list[NDArray[np.float64]], origin: NDArray[np.float64], axes: NDArray[np.float64], seen: Extent, name: str
) -> Extent:
    """The plane that suits outlines in space, which are given from `origin`. Editing may have bent them."""
    normal = sum((np.cross(outline, np.roll(outline, -1, axis=0)).sum(axis=0) for outline in outlines), np.zeros(3))
    if not normal.any():
        raise PrimitivaError(f"{name} has no open faces, and is no longer a plane")
    z = normal / np.linalg.norm(normal)
    across = axes - np.outer(axes @ z, z)
    x = across[0] if np.linalg.norm(across[0]) > 0.1 * np.linalg.norm(axes[0]) else across[1]
    x = x / np.linalg.norm(x)
    frame = kept_axes(seen.axes, np.array([x, np.cross(z, x), z]))
    corners = np.concatenate(outlines)
    lift = kept(0.0, (corners @ frame[2]).mean(), np.abs(corners).max())
    loops = [(outline @ frame[:2].T).tolist() for outline in outlines]
    return Extent((origin + lift * frame[2]).tolist(), frame.tolist(), loops)
