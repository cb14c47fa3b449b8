"""Where quadrics would put the vertex of a collapsed edge, and what they expect it to cost."""

import math

from ...detectors.arrays import Flags, Floats
from ...detectors.compiled import formula, lean_kernel
from ...detectors.vectors import TINY, ZERO, Matrix, Vector, along, apply, cross, dot, minus, row, times, unit
from ..simplification.fans import NONE, Fans, others
from ..simplification.quadrics import add_plane

_RIM_WEIGHT, _SEAM_WEIGHT = 0.15, 0.3  # beside that of a triangle's own plane
_TETHER = 1e-4  # of the planes' weight pulls a vertex to the middle of its edge
_ROUNDING = 1e-15  # of a quadric's value, for each unit of weight
_SHORT_FIRST = 2e-7  # of an edge's cubed length joins its cost, so that flat parts thin out evenly


@formula
def outward(fans: Fans, start: int, end: int, apex: int) -> Vector:
    """The direction that leaves a triangle across an edge, in its plane."""
    side = minus(row(fans.points, end), row(fans.points, start))
    return unit(cross(side, cross(side, minus(row(fans.points, apex), row(fans.points, start)))))


@formula
def _rim(fans: Fans, corner: int) -> Vector:
    """The outward directions of all triangles on an edge, summed: nil where it is flat, long at a border or a fold."""
    start, end, total = fans.vertex[corner], others(fans, corner)[0], ZERO
    other = fans.first[start]
    while other != NONE:
        after, before = others(fans, other)
        if end in (after, before):
            total = along(total, outward(fans, start, end, after + before - end), 1.0)
        other = fans.following[other]
    return total


@lean_kernel
def fill_quadrics(fans: Fans, seams: Flags, quadrics: Floats) -> None:
    """The planes of the triangles, and planes that stand on rims and seams."""
    for corner in range(len(fans.vertex)):
        vertex = fans.vertex[corner]
        after, before = others(fans, corner)
        point = row(fans.points, vertex)
        side = minus(row(fans.points, after), point)
        normal = cross(side, minus(row(fans.points, before), point))
        area = math.sqrt(dot(normal, normal)) / 2
        add_plane(quadrics, vertex, point, unit(normal), area / 3)
        rim = _rim(fans, corner)
        for end in (vertex, after):
            add_plane(quadrics, end, point, unit(rim), _RIM_WEIGHT * area * min(dot(rim, rim), 4.0))
            if seams[corner]:
                add_plane(quadrics, end, point, unit(cross(side, normal)), _SEAM_WEIGHT * (area + dot(side, side) / 4))


@formula
def solved(matrix: Matrix, right: Vector, damping: float) -> Vector:
    """The solution of a symmetric system, with a share of its trace added to its diagonal."""
    damping *= matrix[0][0] + matrix[1][1] + matrix[2][2]
    a = along(matrix[0], (1.0, 0.0, 0.0), damping)
    b = along(matrix[1], (0.0, 1.0, 0.0), damping)
    c = along(matrix[2], (0.0, 0.0, 1.0), damping)
    return times(apply((cross(b, c), cross(c, a), cross(a, b)), right), 1 / (dot(a, cross(b, c)) + TINY))


@formula
def _summed(quadrics: Floats, one: int, other: int) -> tuple[Matrix, Vector, float]:
    def term(index: int) -> float:
        return quadrics[one, index] + quadrics[other, index]

    xy, xz, yz = term(1) / 2, term(2) / 2, term(5) / 2
    return ((term(0), xy, xz), (xy, term(4), yz), (xz, yz, term(7))), (term(3), term(6), term(8)), term(9)


@formula
def expected_cost(quadrics: Floats, one: int, other: int, point: Vector) -> float:
    """An area times a distance, as all costs are."""
    matrix, linear, constant = _summed(quadrics, one, other)
    weight = matrix[0][0] + matrix[1][1] + matrix[2][2]
    return math.sqrt(
        weight * max(0.0, dot(point, along(linear, apply(matrix, point), 1.0)) + constant - _ROUNDING * weight)
    )


@formula
def expected_distance(quadrics: Floats, one: int, other: int, point: Vector) -> float:
    """From the planes, as a root mean square."""
    matrix = _summed(quadrics, one, other)[0]
    return expected_cost(quadrics, one, other, point) / (matrix[0][0] + matrix[1][1] + matrix[2][2] + TINY)


@lean_kernel
def placed(fans: Fans, quadrics: Floats, one: int, other: int) -> tuple[Vector, float]:
    """The best place and its cost. An end is preferred, which keeps exact corners exact."""
    matrix, linear, _ = _summed(quadrics, one, other)
    start, end = row(fans.points, one), row(fans.points, other)
    side = minus(end, start)
    best = along(start, side, 0.5)
    best = minus(best, solved(matrix, along(apply(matrix, best), linear, 0.5), _TETHER))
    least = expected_cost(quadrics, one, other, best)
    for point in (start, end):
        cost = expected_cost(quadrics, one, other, point)
        if cost <= least:
            best, least = point, cost
    return best, least + _SHORT_FIRST * dot(side, side) * math.sqrt(dot(side, side))
