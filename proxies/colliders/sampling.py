"""Points spread over a soup."""

import math

from ...detectors.arrays import Floats
from ...detectors.compiled import formula, kernel
from ...detectors.solvers import table
from ...detectors.vectors import Vector, along, cross, dot, minus, row, set_row, unit


@formula
def _normal(soup: Floats, first: int) -> Vector:
    """As long as twice the triangle's area."""
    a = row(soup, first)
    return cross(minus(row(soup, first + 1), a), minus(row(soup, first + 2), a))


@formula
def _area(soup: Floats, first: int) -> float:
    """The points of a cloud are triangles without area, and all count alike."""
    normal = _normal(soup, first)
    return math.sqrt(dot(normal, normal)) / 2 + 1e-16


@kernel
def unit_normals(soup: Floats) -> Floats:
    """Zero for a triangle without area."""
    normals = table(len(soup) // 3, 3)
    for i in range(len(normals)):
        set_row(normals, i, unit(_normal(soup, 3 * i)))
    return normals


@kernel
def spread(soup: Floats, count: int) -> tuple[Floats, Floats, float]:
    """Points at even steps of area, their normals, and the whole area."""
    area = 0.0
    for first in range(0, len(soup), 3):
        area += _area(soup, first)
    points, normals, first, passed = table(count, 3), table(count, 3), 0, _area(soup, 0)
    for i in range(count):
        while passed < (i + 0.5) * area / count and first + 3 < len(soup):
            first += 3
            passed += _area(soup, first)
        u, v = (0.3 + i * 0.7548776662) % 1, (0.3 + i * 0.5698402910) % 1  # an even sequence in the square
        if u + v > 1:
            u, v = 1 - u, 1 - v
        a = row(soup, first)
        set_row(points, i, along(along(a, minus(row(soup, first + 1), a), u), minus(row(soup, first + 2), a), v))
        set_row(normals, i, unit(_normal(soup, first)))
    return points, normals, area
