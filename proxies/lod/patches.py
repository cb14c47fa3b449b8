"""A change that is being considered: the triangles that it touches, and what they would become."""

import math
from typing import NamedTuple

import numpy as np

from ...detectors.arrays import Floats, Ints
from ...detectors.compiled import formula, lean_kernel
from ...detectors.vectors import TINY, Vector, dot, minus, row, set_row, squared_distance, unit
from ..simplification.fans import NONE, Fans, others, uses
from .nearest import Tree, Triangle, closest, doubled_area

_FOLD = 0.3  # of its width is the error that a triangle is charged for turning over
_FLATTENING = 1e-4  # of its cubed length is charged for becoming a sliver
_SLIVER = 1e-7  # doubled area over squared sides, below which a triangle has no normal


class Patch(NamedTuple):
    triangles: Ints  # those that stay, then those that vanish
    corners: Floats  # (3 k, 3): of those that stay
    normals: Floats
    areas: Floats
    counts: Ints  # how many stay, and how many there are in all


def make_patch(most: int) -> Patch:
    triangles, counts = np.empty(most, np.int32), np.zeros(2, np.int32)
    return Patch(triangles, np.empty((3 * most, 3)), np.empty((most, 3)), np.empty(most), counts)


@formula
def new_corners(patch: Patch, slot: int) -> Triangle:
    return row(patch.corners, 3 * slot), row(patch.corners, 3 * slot + 1), row(patch.corners, 3 * slot + 2)


@formula
def propose(patch: Patch, slot: int, triangle: int, corners: Triangle) -> None:
    normal = doubled_area(corners)
    for index in range(3):
        set_row(patch.corners, 3 * slot + index, corners[index])
    set_row(patch.normals, slot, unit(normal))
    patch.triangles[slot], patch.areas[slot] = triangle, math.sqrt(dot(normal, normal)) / 2


@formula
def is_sliver(corners: Triangle) -> bool:
    normal = doubled_area(corners)
    sides = squared_distance(corners[0], corners[1]) + squared_distance(corners[0], corners[2])
    return dot(normal, normal) <= (_SLIVER * sides) ** 2


@lean_kernel
def propose_collapse(fans: Fans, patch: Patch, one: int, other: int, point: Vector) -> float:
    """Fill the patch, and return the charge for the triangles that would turn over or lose all their area."""
    count, charge = 0, 0.0
    for end in (one, other):
        corner = fans.first[end]
        while corner != NONE:
            after, before = others(fans, corner)
            if one + other - end not in (after, before):
                b, c = row(fans.points, after), row(fans.points, before)
                propose(patch, count, corner // 3, (point, b, c))
                old = (row(fans.points, end), b, c)
                if is_sliver((point, b, c)) > is_sliver(old):
                    charge += _FLATTENING * squared_distance(b, c) ** 1.5
                elif dot(doubled_area(old), row(patch.normals, count)) < 0 and not is_sliver(old):
                    charge += _FOLD * patch.areas[count] * math.sqrt(patch.areas[count])
                count += 1
            corner = fans.following[corner]
    patch.counts[0] = count
    corner = fans.first[one]
    while corner != NONE:
        if other in others(fans, corner):
            patch.triangles[count], count = corner // 3, count + 1
        corner = fans.following[corner]
    patch.counts[1] = count
    return charge


@formula
def pinches(fans: Fans, one: int, other: int) -> bool:
    """Whether the ends have more neighbours in common than triangles, so that the topology would change."""
    shared, corner = 0, fans.first[one]
    while corner != NONE:
        after, before = others(fans, corner)
        shared += (uses(fans, after, other) != (0, 0)) - (after == other) - (before == other)
        corner = fans.following[corner]
    return shared > 0


@formula
def twin_of(fans: Fans, corner: int) -> int:
    """A corner whose edge runs against this corner's, or NONE."""
    twin = fans.first[others(fans, corner)[0]]
    while twin != NONE and others(fans, twin)[0] != fans.vertex[corner]:
        twin = fans.following[twin]
    return twin


@formula
def area_about(fans: Fans, vertex: int) -> float:
    """A third of that of its triangles."""
    area, corner = TINY, fans.first[vertex]
    while corner != NONE:
        after, before = others(fans, corner)
        normal = doubled_area((row(fans.points, vertex), row(fans.points, after), row(fans.points, before)))
        area += math.sqrt(dot(normal, normal)) / 6
        corner = fans.following[corner]
    return area


@formula
def rise(fans: Fans, vertex: int, point: Vector) -> float:
    """How far the point is from the plane of any of the vertex's triangles."""
    start, most, corner = row(fans.points, vertex), 0.0, fans.first[vertex]
    while corner != NONE:
        after, before = others(fans, corner)
        old = (start, row(fans.points, after), row(fans.points, before))
        if not is_sliver(old):
            most = max(most, abs(dot(minus(point, start), unit(doubled_area(old)))))
        corner = fans.following[corner]
    return most


@formula
def set_alive(tree: Tree, patch: Patch, alive: bool) -> None:
    """Hide the patch's old triangles from searches, or show them again."""
    for slot in range(patch.counts[1]):
        tree.alive[patch.triangles[slot]] = alive


@formula
def distance_to(patch: Patch, point: Vector, enough: float) -> float:
    """To the new triangles, or to the first of them that is near enough."""
    square = math.inf
    for slot in range(patch.counts[0]):
        square = min(square, closest(new_corners(patch, slot), point)[1])
        if square <= enough * enough:
            break
    return math.sqrt(square)
