"""The nearest triangle at each pixel."""

import numba
import numpy as np
from numpy.typing import NDArray

from primitiva.detectors.depth.camera import Camera
from primitiva.detectors.vectors import Matrix, Vector, cross, dot, times

from ..frames import Array

# The product's cache would notice no edit here. numba's notices only those to the calling kernel's own file.
compiled = numba.njit(cache=True, error_model="numpy", fastmath=True, _nrt=False)


def centered(width: int, height: int, focal: float) -> Camera:
    return Camera(width, height, focal, focal, (width - 1) / 2, (height - 1) / 2)


def rasterised(corners: Array, camera: Camera, eye: Array) -> tuple[NDArray[np.float32], NDArray[np.int32]]:
    """1 / z and the triangle, or 0 and -1. The corners and the eye are in the camera's axes. Backs are not drawn."""
    shape = camera.height, camera.width
    nearness, seen = np.zeros(shape, np.float32), np.full(shape, -1, np.int32)
    _draw(corners, tuple(eye), *camera.slopes(), nearness, seen)
    return nearness, seen


@compiled
def corners_from(origin: Vector, corners: Array, index: int) -> Matrix:
    x, y, z = origin
    return (
        (corners[index, 0, 0] - x, corners[index, 0, 1] - y, corners[index, 0, 2] - z),
        (corners[index, 1, 0] - x, corners[index, 1, 1] - y, corners[index, 1, 2] - z),
        (corners[index, 2, 0] - x, corners[index, 2, 1] - y, corners[index, 2, 2] - z),
    )


@compiled
def _draw(corners: Array, eye: Vector, across: Array, down: Array, nearness: NDArray, seen: NDArray) -> None:
    """A ray meets a triangle if it is inside the planes through the eye and each edge. That needs no clipping."""
    fy = 1 / (down[1] - down[0])
    for index in range(len(corners)):
        a, b, c = corners_from(eye, corners, index)
        volume = dot(a, cross(b, c))
        if volume > -1e-12 or max(a[2], b[2], c[2]) <= 0:
            continue
        top, bottom = 0.0, len(down) - 1.0
        if min(a[2], b[2], c[2]) > 1e-6:
            slopes = a[1] / a[2], b[1] / b[2], c[1] / c[2]
            top, bottom = max(top, (min(slopes) - down[0]) * fy), min(bottom, (max(slopes) - down[0]) * fy)
        edges = times(cross(b, c), 1 / volume), times(cross(c, a), 1 / volume), times(cross(a, b), 1 / volume)
        for y in range(int(np.ceil(top)), int(np.floor(bottom)) + 1):
            _draw_row(edges, across, down[y], index, nearness[y], seen[y])


@compiled
def _draw_row(edges: Matrix, across: Array, down: float, index: int, nearness: NDArray, seen: NDArray) -> None:
    left, right, start, step = 0.0, len(across) - 1.0, 0.0, 0.0
    for edge in edges:
        first, gain = dot(edge, (across[0], down, 1.0)), edge[0] * (across[1] - across[0])
        start, step = start + first, step + gain
        if gain > 0:
            left = max(left, -first / gain - 1e-6)
        elif gain < 0:
            right = min(right, -first / gain + 1e-6)
        elif first < 0:
            return
    if left <= right:
        for x in range(int(np.ceil(left)), int(right) + 1):
            if start + step * x > nearness[x]:
                nearness[x], seen[x] = start + step * x, index
