"""Which triangle each pixel shows, and where in it. Alpha-cut triangles have their holes."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from .arrays import Floats, Ints, Singles
from .compiled import formula, lean_kernel
from .vectors import Vector, row

EMPTY = -1
_SEAM = 1e-9  # of a triangle: a pixel on a shared edge must not slip between both


class Cutouts(NamedTuple):
    """The alpha of all materials, as flat arrays."""

    alphas: NDArray[np.uint8]  # the textures, end to end
    images: NDArray[np.int64]  # (m, 3): where each triangle's texture starts, its width and height; 0 wide if opaque
    corners: Singles  # (m, 3, 3): u, v, and the factor with which a texel that is kept reaches 1


class Fragments(NamedTuple):
    """Each is (height, width, ...), with row 0 at y = 0."""

    triangles: Ints  # or `EMPTY`
    weights: Singles  # of the triangle's second and third corner
    heights: Singles  # z, or minus infinity


def draw(
    points: Floats,
    triangles: Ints,
    shape: tuple[int, int],
    cutouts: Cutouts | None = None,
    *,
    ceiling: float = math.inf,
    reach: float = math.inf,
) -> Fragments:
    """The highest surface over each pixel's centre, where x and y of the points are in pixels.

    What is above `ceiling` counts as being that far below 0, and what is more than `reach` below 0 is left out.
    """
    if cutouts is None:
        cutouts = Cutouts(np.empty(0, np.uint8), np.zeros((len(triangles), 3), np.int64), np.empty((0, 3, 3), "f4"))
    shown, weights = np.full(shape, EMPTY, np.int32), np.zeros((*shape, 2), np.float32)
    fragments = Fragments(shown, weights, np.full(shape, -np.inf, np.float32))
    points, triangles = np.ascontiguousarray(points, float), np.ascontiguousarray(triangles, np.int32)
    _draw(points, triangles, cutouts, float(ceiling), float(reach), fragments)
    return fragments


@formula
def _blended(corners: Singles, triangle: int, part: int, second: float, third: float) -> float:
    first = corners[triangle, 0, part]
    return first + second * (corners[triangle, 1, part] - first) + third * (corners[triangle, 2, part] - first)


@formula
def _is_cut(cutouts: Cutouts, triangle: int, second: float, third: float) -> bool:
    start, width, height = cutouts.images[triangle, 0], cutouts.images[triangle, 1], cutouts.images[triangle, 2]
    if width == 0:
        return False
    column = math.floor(_blended(cutouts.corners, triangle, 0, second, third) * width) % width
    line = math.floor(_blended(cutouts.corners, triangle, 1, second, third) * height) % height
    return cutouts.alphas[start + line * width + column] * _blended(cutouts.corners, triangle, 2, second, third) < 0.999


@formula
def _centres(a: float, b: float, c: float, size: int) -> tuple[int, int]:
    """The range of the pixels whose centres are among three coordinates."""
    return math.ceil(max(min(a, b, c) - 0.5, 0.0)), min(math.floor(max(a, b, c) + 0.5), size)


@formula
def _narrowed(span: tuple[float, float], start: float, slope: float) -> tuple[float, float]:
    """The part of a span of columns in which a corner's weight is not negative."""
    if slope == 0:
        return span if start >= -_SEAM else (1.0, 0.0)
    edge = (-_SEAM - start) / slope
    return (max(span[0], edge), span[1]) if slope > 0 else (span[0], min(span[1], edge))


@formula
def _gradient(start: Vector, end: Vector, area: float) -> Vector:
    """The weight of the corner that faces an edge: its change by column and by row, and its value at pixel 0."""
    by_column, by_row = (start[1] - end[1]) / area, (end[0] - start[0]) / area
    return by_column, by_row, by_column * (0.5 - start[0]) + by_row * (0.5 - start[1])


@lean_kernel
def _draw(points: Floats, triangles: Ints, cutouts: Cutouts, ceiling: float, reach: float, out: Fragments) -> None:
    rows, columns = out.triangles.shape
    for index in range(len(triangles)):
        a, b, c = row(points, triangles[index, 0]), row(points, triangles[index, 1]), row(points, triangles[index, 2])
        if min(a[2], b[2], c[2]) > max(reach, ceiling) or max(a[2], b[2], c[2]) < -reach:
            continue
        (left, right), (bottom, top) = _centres(a[0], b[0], c[0], columns), _centres(a[1], b[1], c[1], rows)
        area = (b[0] - a[0]) * (c[1] - a[1]) - (b[1] - a[1]) * (c[0] - a[0])
        if left >= right or bottom >= top or abs(area) < 1e-9:
            continue
        of_b, of_c = _gradient(c, a, area), _gradient(a, b, area)
        for y in range(bottom, top):
            start_b, start_c = of_b[2] + y * of_b[1], of_c[2] + y * of_c[1]
            span = _narrowed(_narrowed((float(left), right - 1.0), start_b, of_b[0]), start_c, of_c[0])
            span = _narrowed(span, 1 - start_b - start_c, -of_b[0] - of_c[0])
            if span[0] > span[1]:
                continue
            for x in range(math.ceil(span[0]), math.floor(span[1]) + 1):
                second, third = start_b + x * of_b[0], start_c + x * of_c[0]
                height = a[2] + second * (b[2] - a[2]) + third * (c[2] - a[2])
                rank, held = height if height <= ceiling else -height, out.heights[y, x]
                if rank < -reach or rank <= (held if held <= ceiling else -held):
                    continue
                if not _is_cut(cutouts, index, second, third):
                    out.triangles[y, x], out.heights[y, x] = index, height
                    out.weights[y, x, 0], out.weights[y, x, 1] = second, third
