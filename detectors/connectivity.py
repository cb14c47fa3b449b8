"""Which points of a label hang together."""

from itertools import pairwise

import numpy as np

from .arrays import Ints
from .cloud import LINKS, Cloud, near, span
from .compiled import formula, kernel, lean_kernel
from .flooding import FREE
from .labelling import SLOTS, Pieces, pieces_of, slot_of
from .vectors import row, squared_distance

_FRAGMENT = 300  # points


def components(cloud: Cloud, owner: Ints, gaps: tuple[float, float]) -> tuple[Ints, Ints, Ints]:
    """Each point's connected component of its label, or FREE; and each component's size and label.

    Points are connected across the first number of their cell's gaps, and fragments across the second.
    """
    pieces = pieces_of(cloud, owner)
    component, (sizes, labels) = np.empty_like(owner), np.zeros((2, len(pieces.label)), np.int32)
    count = _connect(cloud, owner, gaps, pieces, np.arange(len(pieces.label), dtype=np.int32), component, sizes, labels)
    return component, sizes[:count], labels[:count]


@formula
def _root(parent: Ints, piece: int) -> int:
    while parent[piece] != piece:
        parent[piece] = parent[parent[piece]]
        piece = parent[piece]
    return piece


@formula
def _touch(cloud: Cloud, owner: Ints, label: int, cell: int, other: int, gap: float) -> bool:
    for i in span(cloud, cell):
        if owner[i] == label:
            for j in span(cloud, other):
                if (owner[j] == label) & (squared_distance(row(cloud.points, i), row(cloud.points, j)) <= gap * gap):
                    return True
    return False


@lean_kernel
def _join(cloud: Cloud, owner: Ints, pieces: Pieces, parent: Ints, sizes: Ints, gaps: float, largest: int) -> None:
    """Unite the components that come within so many gaps of each other, unless both are larger than `largest`."""
    for cell in range(len(cloud.centers)):
        for piece in range(cell * SLOTS, (cell + 1) * SLOTS):
            label = pieces.label[piece]
            for slot in range(LINKS if label != FREE else 0):
                other = cloud.links[cell, slot]
                twin = slot_of(pieces.label, other, label) if other >= 0 else -1
                if twin < 0 or pieces.label[twin] != label or parent[twin] == parent[piece]:
                    continue
                a, b = _root(parent, piece), _root(parent, twin)
                gap = gaps * max(cloud.gap[cell], cloud.gap[other])
                if a != b and min(sizes[a], sizes[b]) <= largest and _touch(cloud, owner, label, cell, other, gap):
                    parent[max(a, b)], sizes[min(a, b)] = min(a, b), sizes[a] + sizes[b]


@lean_kernel
def _connect(cloud: Cloud, owner: Ints, gaps: tuple[float, float], pieces: Pieces, parent: Ints, component: Ints, sizes: Ints, labels: Ints) -> int:
    for piece in range(len(parent)):
        sizes[piece] = int(pieces.mass[piece])
    _join(cloud, owner, pieces, parent, sizes, gaps[0], len(owner))
    _join(cloud, owner, pieces, parent, sizes, gaps[1], _FRAGMENT)
    count = 0
    for piece in range(len(parent)):  # a parent comes before its children, so each can become its component's number
        if pieces.label[piece] != FREE:
            if parent[piece] == piece:
                parent[piece], labels[count], sizes[count], count = count, pieces.label[piece], sizes[piece], count + 1
            else:
                parent[piece] = parent[parent[piece]]
    for i in range(len(owner)):
        piece = slot_of(pieces.label, cloud.cell_of[i], owner[i])
        component[i] = FREE if owner[i] == FREE or piece < 0 else parent[piece]
    return count


def members_by_label(labels: Ints, count: int) -> list[Ints]:
    """The points of each label from 0 to count - 1."""
    ends, order = np.zeros(count + 2, np.int32), np.empty(len(labels), np.int32)
    _sort_by_label(labels, ends, order)
    return [order[start:stop] for start, stop in pairwise(ends[:-1].tolist())]


@lean_kernel
def _sort_by_label(labels: Ints, ends: Ints, order: Ints) -> None:
    """A counting sort. Afterwards `ends[label + 1]` is where the label's points end."""
    for label in labels:
        ends[label + 2] += 1
    for i in range(1, len(ends)):
        ends[i] += ends[i - 1]
    for i in range(len(labels)):
        order[ends[labels[i] + 1]] = i
        ends[labels[i] + 1] += 1
