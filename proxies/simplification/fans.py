"""A mesh that can lose edges. Each vertex lists its corners; corner `3 t + i` is vertex `i` of triangle `t`."""

from typing import NamedTuple

import numpy as np

from ...detectors.arrays import Flags, Floats, Ints
from ...detectors.compiled import formula, lean_kernel

NONE = -1


class Fans(NamedTuple):
    points: Floats
    vertex: Ints  # of each corner
    first: Ints  # for each vertex: one of its corners
    following: Ints  # for each corner: another of the same vertex
    alive: Flags  # for each triangle
    ahead: Ints  # for each vertex: the next along its border, or NONE
    behind: Ints
    fixed: Flags  # for each vertex: whether it must stay


def make_fans(points: Floats, triangles: Ints, locked: Flags) -> Fans:
    """Its borders are yet to be found."""
    first, ahead, behind = np.full((3, len(points)), NONE, np.int32)
    vertex = np.array(triangles, np.int32).ravel()
    alive = (triangles != np.roll(triangles, 1, axis=1)).all(axis=1)
    fans = Fans(points, vertex, first, np.empty_like(vertex), alive, ahead, behind, np.array(locked, bool))
    _link(fans)
    return fans


@formula
def next_corner(corner: int) -> int:
    return corner - 2 if corner % 3 == 2 else corner + 1


@formula
def others(fans: Fans, corner: int) -> tuple[int, int]:
    """The other two vertices of the corner's triangle, anticlockwise."""
    after = next_corner(corner)
    return fans.vertex[after], fans.vertex[next_corner(after)]


@lean_kernel
def uses(fans: Fans, start: int, end: int) -> tuple[int, int]:
    """How many triangles run along the edge, and how many against it."""
    forwards = backwards = 0
    corner = fans.first[start]
    while corner != NONE:
        after, before = others(fans, corner)
        forwards += after == end
        backwards += before == end
        corner = fans.following[corner]
    return forwards, backwards


@formula
def _attach(fans: Fans, corner: int, vertex: int) -> None:
    fans.vertex[corner], fans.following[corner] = vertex, fans.first[vertex]
    fans.first[vertex] = corner


@lean_kernel
def _detach(fans: Fans, corner: int) -> None:
    vertex = fans.vertex[corner]
    previous = fans.first[vertex]
    if previous == corner:
        fans.first[vertex] = fans.following[corner]
        return
    while fans.following[previous] != corner:
        previous = fans.following[previous]
    fans.following[previous] = fans.following[corner]


@lean_kernel
def _link(fans: Fans) -> None:
    for corner in range(len(fans.vertex)):
        if fans.alive[corner // 3]:
            _attach(fans, corner, fans.vertex[corner])


@lean_kernel
def find_borders(fans: Fans) -> None:
    """Link the borders, and fix the vertices at which the mesh is not an oriented manifold."""
    for corner in range(len(fans.vertex)):
        if not fans.alive[corner // 3]:
            continue
        start, end = fans.vertex[corner], others(fans, corner)[0]
        forwards, backwards = uses(fans, start, end)
        if forwards > 1 or backwards > 1:
            fans.fixed[start] = fans.fixed[end] = True
        if backwards == 0:
            fans.fixed[start] |= fans.ahead[start] != NONE
            fans.ahead[start], fans.behind[end] = end, start


@lean_kernel
def reattach(fans: Fans, corner: int, vertex: int) -> None:
    _detach(fans, corner)
    _attach(fans, corner, vertex)


@lean_kernel
def merge(fans: Fans, gone: int, kept: int) -> int:
    """Give the triangles of `gone` to `kept`, and return how many vanish."""
    vanished = 0
    while fans.first[gone] != NONE:
        corner = fans.first[gone]
        after, before = others(fans, corner)
        if kept in (after, before):
            vanished += 1
            fans.alive[corner // 3] = False
            for index in range(3):
                _detach(fans, corner - corner % 3 + index)
        else:
            reattach(fans, corner, kept)
    return vanished


@lean_kernel
def collapse(fans: Fans, gone: int, kept: int) -> int:
    """A merge that keeps the borders linked."""
    if fans.ahead[gone] != NONE:
        fans.ahead[fans.behind[gone]], fans.behind[fans.ahead[gone]] = fans.ahead[gone], fans.behind[gone]
    return merge(fans, gone, kept)
