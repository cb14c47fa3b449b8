"""The vertices that have gone, each kept with a triangle near it, so that the error is measured and not estimated."""

import math
from typing import NamedTuple

import numpy as np

from ...detectors.arrays import Ints
from ...detectors.compiled import formula, lean_kernel
from ...detectors.vectors import TINY, Vector, along, cross, dot, minus, row, squared_distance
from .fans import NONE, Fans, others


class Witnesses(NamedTuple):
    first: Ints  # for each triangle
    following: Ints  # for each vertex: another witness of the same triangle
    ahead: Ints  # for each vertex: the next along the border of the input
    behind: Ints
    moving: Ints  # scratch: the witnesses of the collapse in hand
    homes: Ints  # scratch: the triangles that they would move to


def make_witnesses(fans: Fans) -> Witnesses:
    following, moving, homes = np.empty((3, len(fans.points)), np.int32)
    first = np.full(len(fans.alive), NONE, np.int32)
    return Witnesses(first, following, fans.ahead.copy(), fans.behind.copy(), moving, homes)


@lean_kernel
def _to_segment(point: Vector, a: Vector, b: Vector) -> float:
    """Squared, as all distances here."""
    side = minus(b, a)
    share = dot(minus(point, a), side) / (dot(side, side) + TINY)
    return squared_distance(point, along(a, side, min(1.0, max(0.0, share))))


@formula
def to_triangle(point: Vector, a: Vector, b: Vector, c: Vector) -> float:
    normal, least = cross(minus(b, a), minus(c, a)), math.inf
    for start, end in ((a, b), (b, c), (c, a)):
        if dot(cross(minus(end, start), minus(point, start)), normal) <= 0:
            least = min(least, _to_segment(point, start, end))
    return least if least < math.inf else dot(minus(point, a), normal) ** 2 / dot(normal, normal)


@lean_kernel
def _home(fans: Fans, witness: int, gone: int, kept: int, limit: float) -> int:
    """A triangle that the collapse leaves within the limit of the witness."""
    point, apex = row(fans.points, witness), row(fans.points, kept)
    for centre in (gone, kept):
        corner = fans.first[centre]
        while corner != NONE:
            after, before = others(fans, corner)
            stays = after not in (gone, kept) and before not in (gone, kept)
            if stays and to_triangle(point, apex, row(fans.points, after), row(fans.points, before)) <= limit:
                return corner // 3
            corner = fans.following[corner]
    return NONE


@formula
def _keeps_border(fans: Fans, witnesses: Witnesses, gone: int, limit: float) -> bool:
    """Whether the stretch of the input's border around `gone` is near the edge that would stand for it."""
    start, end = row(fans.points, fans.behind[gone]), row(fans.points, fans.ahead[gone])
    for steps, last in ((witnesses.ahead, fans.ahead[gone]), (witnesses.behind, fans.behind[gone])):
        witness = gone
        while witness != last:
            if _to_segment(row(fans.points, witness), start, end) > limit:
                return False
            witness = steps[witness]
    return True


@lean_kernel
def rehome(fans: Fans, witnesses: Witnesses, gone: int, kept: int, limit: float) -> bool:
    """Prepare for the collapse, if it leaves all witnesses within the limit. Otherwise change nothing."""
    if fans.ahead[gone] != NONE and not _keeps_border(fans, witnesses, gone, limit):
        return False
    witnesses.moving[0], count = gone, 1
    corner = fans.first[gone]
    while corner != NONE:
        witness = witnesses.first[corner // 3]
        while witness != NONE:
            witnesses.moving[count] = witness
            witness, count = witnesses.following[witness], count + 1
        corner = fans.following[corner]
    for index in range(count):
        witnesses.homes[index] = _home(fans, witnesses.moving[index], gone, kept, limit)
        if witnesses.homes[index] == NONE:
            return False
    corner = fans.first[gone]
    while corner != NONE:
        witnesses.first[corner // 3] = NONE
        corner = fans.following[corner]
    for index in range(count):
        witness, home = witnesses.moving[index], witnesses.homes[index]
        witnesses.following[witness] = witnesses.first[home]
        witnesses.first[home] = witness
    return True
