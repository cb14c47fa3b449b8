"""Which points of a label hang together."""

from typing import NamedTuple

import numpy as np

from .arrays import Ints
from .cloud import LINKS, Cloud, span
from .compiled import formula, lean_kernel
from .flooding import FREE
from .pieces import Pieces, slot_of
from .vectors import row, squared_distance

_FRAGMENT = 300  # points
_NEAR_LINKS = 3


class _Forest(NamedTuple):
    """Union-find over the pieces. A parent comes before its children."""

    parent: Ints
    size: Ints  # of a root: the points in its tree


def components(cloud: Cloud, owner: Ints, pieces: Pieces, gaps: float, fragment_gaps: float) -> tuple[Ints, Ints, Ints]:
    """Each point's connected component of its label, or FREE; and each component's size and label.

    Points are connected across so many of their cell's gaps.
    """
    used = np.flatnonzero(pieces.label != FREE).astype(np.int32)
    forest = _Forest(np.arange(len(pieces.label), dtype=np.int32), np.zeros(len(pieces.label), np.int32))
    forest.size[used] = pieces.mass[used]
    # The nearest links join nearly everything, which leaves the others little to test.
    for links, reach, largest in (
        (_NEAR_LINKS, gaps, len(owner)),
        (LINKS, gaps, len(owner)),
        (LINKS, fragment_gaps, _FRAGMENT),
    ):
        _join(cloud, owner, pieces, used, forest, links, reach, largest)
    roots = used[forest.parent[used] == used]
    numbers = np.empty(len(pieces.label), np.int32)
    numbers[roots] = np.arange(len(roots))
    numbers[used] = numbers[forest.parent[used]]
    component = np.empty_like(owner)
    _spread(cloud, owner, pieces, numbers, component)
    return component, forest.size[roots], pieces.label[roots]


@formula
def root_of(parent: Ints, piece: int) -> int:
    while parent[piece] != piece:
        parent[piece] = parent[parent[piece]]
        piece = parent[piece]
    return piece


@formula
def _touch(cloud: Cloud, owner: Ints, label: int, cell: int, other: int, gap: float) -> bool:
    for i in span(cloud, cell):
        if owner[i] == label:
            close = False
            for j in span(cloud, other):
                close |= (owner[j] == label) & (
                    squared_distance(row(cloud.points, i), row(cloud.points, j)) <= gap * gap
                )
            if close:
                return True
    return False


@lean_kernel
def _join(
    cloud: Cloud, owner: Ints, pieces: Pieces, used: Ints, forest: _Forest, links: int, gaps: float, largest: int
) -> None:
    """Unite each component of at most `largest` points with those that come within so many gaps of it."""
    parent, size = forest
    for piece in used:
        cell, label = piece % len(cloud.centers), pieces.label[piece]
        for slot in range(links if size[parent[piece]] <= largest else 0):
            other = cloud.links[cell, slot]
            if other < 0 or parent[other] == parent[piece]:
                continue
            twin = slot_of(cloud, pieces.label, other, label)
            if twin < 0 or pieces.label[twin] != label:
                continue
            a, b, gap = root_of(parent, piece), root_of(parent, twin), gaps * max(cloud.gap[cell], cloud.gap[other])
            if a != b and min(size[a], size[b]) <= largest and _touch(cloud, owner, label, cell, other, gap):
                parent[max(a, b)], size[min(a, b)] = min(a, b), size[a] + size[b]
    for piece in used:
        parent[piece] = parent[parent[piece]]


@lean_kernel
def _spread(cloud: Cloud, owner: Ints, pieces: Pieces, numbers: Ints, component: Ints) -> None:
    for i in range(len(owner)):
        cell = cloud.cell_of[i]
        piece = cell if owner[i] == pieces.label[cell] else slot_of(cloud, pieces.label, cell, owner[i])
        component[i] = FREE if owner[i] == FREE or piece < 0 else numbers[piece]
