"""For each vertex, the squared distance to the planes of the triangles that it stands for, summed by area."""

import math

from ...detectors.arrays import Floats
from ...detectors.compiled import formula, lean_kernel
from ...detectors.vectors import TINY, Vector, cross, dot, minus, row, unit
from .fans import Fans, others

TERMS = 10  # of a symmetric 4 x 4 matrix


@lean_kernel
def add_plane(quadrics: Floats, vertex: int, point: Vector, normal: Vector, weight: float) -> None:
    plane, term = (normal[0], normal[1], normal[2], -dot(normal, point)), 0
    for i in range(4):
        for j in range(i, 4):
            quadrics[vertex, term] += weight * plane[i] * plane[j] * (1 if i == j else 2)
            term += 1


@lean_kernel
def fill_quadrics(fans: Fans, quadrics: Floats) -> None:
    """An edge of a border adds a plane that stands on it."""
    for corner in range(len(fans.vertex)):
        vertex = fans.vertex[corner]
        after, before = others(fans, corner)
        point = row(fans.points, vertex)
        side = minus(row(fans.points, after), point)
        normal = cross(side, minus(row(fans.points, before), point))
        add_plane(quadrics, vertex, point, unit(normal), math.sqrt(dot(normal, normal)))
        if fans.ahead[vertex] == after:
            for end in (vertex, after):
                add_plane(quadrics, end, point, unit(cross(side, normal)), dot(side, side))


@formula
def mean_error(quadrics: Floats, vertex: int, at: Vector) -> float:
    """The mean squared distance from a point to the vertex's planes."""
    point, term, total, weight = (at[0], at[1], at[2], 1.0), 0, 0.0, TINY
    for i in range(4):
        weight += quadrics[vertex, term] * (i < 3)  # the normals are of unit length, so this trace sums the weights
        for j in range(i, 4):
            total += quadrics[vertex, term] * point[i] * point[j]
            term += 1
    return abs(total) / weight
