"""The prepared mesh: clean, welded, consistently wound, centred and scaled."""

from typing import NamedTuple

import numpy as np

from ..arrays import Flags, Floats, Ints
from ..compiled import lean_kernel
from ..samples import FLOOR, NORMAL, PRECISION, ROWS, Sample
from ..vectors import TINY, along, cross, dot, minus, row, set_row, times
from ..working import Placement
from .precision import COARSEST, FINEST, jitter, stored_error
from .topology import edge_ends, first_copies, inside_out, numbered, twin_edges, weld

_WELD_REACH = 1e-6


class Mesh(NamedTuple):
    vertices: Floats  # (n, 3), in working coordinates
    faces: Ints  # (m, 3), anticlockwise from outside
    areas: Floats
    normals: Floats  # outward and of unit length; zero for a face whose corners are in line
    centers: Floats
    neighbours: Ints  # (m, 3): the face across the edge from corner k to the next, or -1
    face_of: Ints  # for each face of the input, its face here, or -1
    placement: Placement
    rounding: float  # how far storage or noise may have moved a vertex, in working units


def prepare(points: Floats, faces: Ints) -> Mesh | None:
    """None if no face has finite corners and an area."""
    sound = np.isfinite(points).all(axis=1)[faces]
    sources = np.flatnonzero(sound[:, 0] & sound[:, 1] & sound[:, 2])
    points, corners = _used(points, faces.take(sources, axis=0))
    placement = _placement(points)
    if placement is None:
        return None
    vertices, corners = _welded((points - placement[:3]) / placement.size, corners)
    a, b, c = corners.T
    proper = (a != b) & (b != c) & (c != a)
    copies = first_copies(corners[proper], len(vertices))
    face_of = np.full(len(faces), -1, np.int32)
    face_of[sources[proper]] = numbered(copies)
    corners = corners.take(np.flatnonzero(proper)[copies == np.arange(len(copies))], axis=0)
    areas, normals, centers = np.empty(len(corners)), np.empty(corners.shape), np.empty(corners.shape)
    _measure(vertices, corners, areas, normals, centers)
    if not areas.any():
        return None
    twins = twin_edges(corners, normals)
    stored = min(stored_error(points, placement.size) / placement.size, COARSEST)
    rounding = max(stored, jitter(vertices, corners, twins), FINEST)
    mesh = Mesh(vertices, corners, areas, normals, centers, twins.reshape(-1, 3) // 3, face_of, placement, rounding)
    _turn_over(mesh, inside_out(corners, twins, centers, normals, areas))
    return mesh


def exact_tolerance(mesh: Mesh) -> float:
    """How far from its surface rounding alone may seem to put a vertex, once the surface is fitted to such vertices."""
    return max(6 * mesh.rounding, 2 * _WELD_REACH)


def _used(points: Floats, faces: Ints) -> tuple[Floats, Ints]:
    used = np.zeros(len(points), bool)
    used[faces] = True
    return points[used], (np.cumsum(used, dtype=np.int32) - 1)[faces]


def _placement(points: Floats) -> Placement | None:
    if not len(points):
        return None
    low, high = np.array([(column.min(), column.max()) for column in points.T]).T / 2
    (x, y, z), size = (low + high).tolist(), float((high - low).max())
    return Placement(x, y, z, size) if size > 0 else None


def _welded(vertices: Floats, faces: Ints) -> tuple[Floats, Ints]:
    same = weld(vertices, _WELD_REACH)
    return vertices[same == np.arange(len(same))], numbered(same)[faces]


@lean_kernel
def _measure(vertices: Floats, faces: Ints, areas: Floats, normals: Floats, centers: Floats) -> None:
    for face in range(len(faces)):
        corner = row(vertices, faces[face, 0])
        u, v = minus(row(vertices, faces[face, 1]), corner), minus(row(vertices, faces[face, 2]), corner)
        normal = cross(u, v)
        length = dot(normal, normal) ** 0.5
        is_line = length * length <= FINEST**2 * max(dot(u, u), dot(v, v))
        areas[face] = 0.0 if is_line else length / 2
        set_row(normals, face, times(normal, 0.0 if is_line else 1 / length))
        set_row(centers, face, along(along(corner, u, 1 / 3), v, 1 / 3))


def _turn_over(mesh: Mesh, turned: Flags) -> None:
    mesh.faces[turned] = mesh.faces[turned][:, (0, 2, 1)]
    mesh.neighbours[turned] = mesh.neighbours[turned][:, ::-1]
    mesh.normals[turned] *= -1


def edge_vectors(mesh: Mesh, faces: Ints) -> Floats:
    """(3 * len(faces), 3): from each corner of these faces to the next."""
    starts, ends = edge_ends(mesh.faces[faces])
    return mesh.vertices[ends] - mesh.vertices[starts]


def vertex_normals(corners: Ints, normals: Floats, count: int) -> Floats:
    """(3, count): the mean direction of the faces at each vertex."""
    sums = np.array([np.bincount(corners.ravel(), np.repeat(column, 3), count) for column in normals.T])
    return sums / (np.linalg.norm(sums, axis=0) + TINY)


def sample_of(mesh: Mesh, faces: Ints, noise: float | None = None) -> Sample:
    """The vertices of these faces, with the faces' normals. `noise` is by default the mesh's rounding."""
    used, corners = np.unique(mesh.faces[faces].ravel(), return_inverse=True)
    sample = np.empty((ROWS, len(used)))
    sample[:NORMAL], sample[PRECISION], sample[FLOOR] = mesh.vertices[used].T, 1 / (noise or mesh.rounding), 1.0
    sample[NORMAL:PRECISION] = vertex_normals(corners, mesh.normals[faces], len(used))
    return sample
