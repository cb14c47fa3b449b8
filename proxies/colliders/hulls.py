"""Convex hulls by Quickhull (Barber, Dobkin and Huhdanpaa, 1996), farthest point first, up to a number of vertices.

The points are snapped to a grid on which double precision computes every determinant exactly. So flat faces, repeated
points and flat input need no special care.
"""

import math
from typing import NamedTuple

import numpy as np

from ...detectors.arrays import Floats, Ints
from ...detectors.compiled import formula, kernel, lean_kernel
from ...detectors.solvers import table
from ...detectors.vectors import ZERO, Vector, along, cross, dot, minus, row, set_row, squared_distance, times

_STEPS = 30_000.0  # of the grid, from the mean to the farthest point
_NEGLIGIBLE = 4e-4  # of the hull's thickness
_RECENT = 4096  # slots for the points seen lately: a soup has each vertex six times
_SEED = ((1.0, 1.0, 1.0), (1.0, -1.0, -1.0), (-1.0, 1.0, -1.0), (-1.0, -1.0, 1.0))
_SEED_FACES = ((0, 1, 2), (0, 3, 1), (0, 2, 3), (1, 3, 2))
_DEAD = -1


class Hull(NamedTuple):
    vertices: Floats  # some of the points; or their mean, where they lie in a plane
    snapped: Floats  # the same on the grid, where the faces are exactly convex
    faces: Ints  # anticlockwise from outside
    volume: float
    area: float


@kernel
def _indices(rows: int) -> Ints:
    return np.empty((rows, 3), np.int32)


@formula
def face_normal(points: Floats, faces: Ints, face: int) -> Vector:
    """As long as twice the face's area."""
    a = row(points, faces[face, 0])
    return cross(minus(row(points, faces[face, 1]), a), minus(row(points, faces[face, 2]), a))


@formula
def _above(planes: Floats, face: int, point: Vector) -> float:
    return dot(row(planes, face), point) - planes[face, 3]


@lean_kernel
def _add_face(grid: Floats, faces: Ints, planes: Floats, face: int, a: int, b: int, c: int) -> None:
    faces[face, 0], faces[face, 1], faces[face, 2] = a, b, c
    normal = face_normal(grid, faces, face)
    set_row(planes, face, normal)
    planes[face, 3], planes[face, 4] = dot(normal, row(grid, a)), 1 / math.sqrt(dot(normal, normal))


@lean_kernel
def _add_vertex(grid: Floats, faces: Ints, planes: Floats, count: int, apex: int, seen: Ints) -> tuple[int, int]:
    """Replace the faces that the apex sees by a fan. Gives the new end of the faces, and how many have gone."""
    gone = 0
    for face in range(count):
        if faces[face, 0] != _DEAD and _above(planes, face, row(grid, apex)) > 0:
            seen[gone, 0], seen[gone, 1], seen[gone, 2] = faces[face, 0], faces[face, 1], faces[face, 2]
            faces[face, 0] = _DEAD
            gone += 1
    for i in range(gone):
        for k in range(3):
            a, b, shared = seen[i, k], seen[i, (k + 1) % 3], False
            for j in range(gone):
                p, q, r = seen[j, 0], seen[j, 1], seen[j, 2]
                shared |= ((p == b) & (q == a)) | ((q == b) & (r == a)) | ((r == b) & (p == a))
            if not shared:
                _add_face(grid, faces, planes, count, a, b, apex)
                count += 1
    return count, gone


@formula
def _thickness(faces: Ints, planes: Floats, count: int) -> float:
    """Three times the volume over the area."""
    volume = area = 0.0
    for face in range(count):
        if faces[face, 0] != _DEAD:
            volume, area = volume + planes[face, 3], area + 1 / planes[face, 4]
    return volume / area


@lean_kernel
def _grow(grid: Floats, faces: Ints, planes: Floats, outside: Ints, seen: Ints, most: int) -> int:
    """A row of `outside` is a point and a face that it sees. The grid's fourth column is its height above that."""
    for face in range(4):
        a, b, c = _SEED_FACES[face]
        _add_face(grid, faces, planes, face, a, b, c)
    for i in range(len(outside)):
        outside[i, 0], outside[i, 1] = i, _DEAD
    fresh, count, alive, waiting = 0, 4, 4, len(outside)
    while alive < 2 * most - 4 and count + alive + 2 <= len(faces):
        apex, gain, kept = _DEAD, _NEGLIGIBLE * _thickness(faces, planes, count), 0
        for i in range(waiting):
            index, home = outside[i, 0], outside[i, 1]
            if home == _DEAD or faces[home, 0] == _DEAD:
                point, home, height = row(grid, index), _DEAD, 0.0
                for face in range(fresh, count):
                    above = _above(planes, face, point) * planes[face, 4]
                    home, height = face if above > height else home, max(above, height)
                if home == _DEAD:
                    continue
                grid[index, 3] = height * (1 + 1e-12 * dot(point, point))  # of a flat side, prefer a corner
            outside[kept, 0], outside[kept, 1] = index, home
            kept += 1
            if grid[index, 3] > gain:
                apex, gain = index, grid[index, 3]
        if apex == _DEAD:
            break
        fresh, waiting = count, kept
        count, gone = _add_vertex(grid, faces, planes, count, apex, seen)
        alive += count - fresh - gone
    return count


@lean_kernel
def _snap(points: Floats, mean: Vector, step: float, grid: Floats, recent: Ints) -> int:
    """Fill the grid with the seed and then the points, less most repeats. Its fifth column is a point's row."""
    for i in range(4):
        set_row(grid, i, _SEED[i])
    for slot in range(len(recent)):
        recent[slot, 0] = 0
    count = 4
    for i in range(len(points)):
        x, y, z = times(minus(row(points, i), mean), 1 / step)
        snapped = (np.rint(x), np.rint(y), np.rint(z))
        slot = int(dot(snapped, (1237.0, 2971.0, 523.0))) & (len(recent) - 1)
        set_row(grid, count, snapped)
        grid[count, 4] = i
        if squared_distance(row(grid, recent[slot, 0]), snapped) > 0:
            recent[slot, 0] = count
            count += 1
    return count


@kernel
def hull_of(points: Floats, most: int) -> Hull:
    """The hull of at most so many of the points. It starts as a speck at their mean."""
    mean, reach = ZERO, 1e-18
    for i in range(len(points)):
        mean = along(mean, row(points, i), 1 / len(points))
    for i in range(len(points)):
        reach = max(reach, squared_distance(row(points, i), mean))
    step, grid = math.sqrt(reach) / _STEPS, table(len(points) + 4, 5)
    numbers = _indices(_snap(points, mean, step, grid, _indices(_RECENT if len(points) > 500 else 128)))
    faces, planes = _indices(12 * most), table(12 * most, 5)
    end = _grow(grid, faces, planes, numbers, _indices(2 * most), most)

    vertices, snapped, count, alive, volume, area = table(most, 3), table(most, 3), 0, 0, 0.0, 0.0
    for i in range(len(numbers)):
        numbers[i, 0] = _DEAD
    for face in range(end):
        if faces[face, 0] == _DEAD:
            continue
        volume += planes[face, 3] * step * step * step / 6
        area += math.sqrt(dot(row(planes, face), row(planes, face))) * step * step / 2
        for k in range(3):
            index = faces[face, k]
            if numbers[index, 0] == _DEAD:
                set_row(vertices, count, mean if index < 4 else row(points, int(grid[index, 4])))
                set_row(snapped, count, along(mean, row(grid, index), step))
                numbers[index, 0] = count
                count += 1
            faces[alive, k] = numbers[index, 0]
        alive += 1
    return Hull(vertices[:count], snapped[:count], faces[:alive], volume, area)


def planes_of(hull: Hull) -> tuple[Floats, Floats]:
    """The unit normal and the level of each face."""
    a, b, c = hull.snapped[hull.faces].transpose(1, 0, 2)
    normals = np.cross(b - a, c - a)
    normals /= np.linalg.norm(normals, axis=1, keepdims=True)
    return normals, np.einsum("ij,ij->i", normals, a)
