"""Which points of a label hang together, and which labels touch."""

from itertools import pairwise

import numpy as np

from .arrays import Ints
from .cloud import LINKS, Cloud, near, span
from .compiled import formula, kernel, lean_kernel
from .flooding import FREE
from .labelling import SLOTS, Pieces, pieces_of, slot_of
from .vectors import row, squared_distance


def components(cloud: Cloud, owner: Ints) -> tuple[Ints, Ints, Ints]:
    """Each point's connected component of its label, or FREE; and each component's size and label."""
    pieces = pieces_of(cloud, owner)
    component, (sizes, labels) = np.empty_like(owner), np.zeros((2, len(pieces.label)), np.int32)
    count = _connect(cloud, owner, pieces, np.arange(len(pieces.label), dtype=np.int32), component, sizes, labels)
    return component, sizes[:count], labels[:count]


@formula
def _root(parent: Ints, piece: int) -> int:
    while parent[piece] != piece:
        parent[piece] = parent[parent[piece]]
        piece = parent[piece]
    return piece


@formula
def _touch(cloud: Cloud, owner: Ints, label: int, cell: int, other: int) -> bool:
    gap = max(cloud.gap[cell], cloud.gap[other])
    for i in span(cloud, cell):
        if owner[i] == label:
            for j in span(cloud, other):
                if (owner[j] == label) & (squared_distance(row(cloud.points, i), row(cloud.points, j)) <= gap * gap):
                    return True
    return False


@lean_kernel
def _connect(cloud: Cloud, owner: Ints, pieces: Pieces, parent: Ints, component: Ints, sizes: Ints, labels: Ints) -> int:
    for slot in range(LINKS):  # nearest links first: they join most pieces, and their test ends soonest
        for cell in range(len(cloud.centers)):
            other = cloud.links[cell, slot]
            for piece in range(cell * SLOTS, (cell + 1) * SLOTS):
                label = pieces.label[piece]
                if label == FREE or other < 0:
                    break
                twin = slot_of(pieces.label, other, label)
                if twin >= 0 and pieces.label[twin] == label:
                    a, b = _root(parent, piece), _root(parent, twin)
                    if a != b and _touch(cloud, owner, label, cell, other):
                        parent[max(a, b)] = min(a, b)
    count = 0
    for piece in range(len(parent)):  # a parent comes before its children, so each can become its component's number
        if pieces.label[piece] != FREE:
            if parent[piece] == piece:
                parent[piece], labels[count], count = count, pieces.label[piece], count + 1
            else:
                parent[piece] = parent[parent[piece]]
            sizes[parent[piece]] += int(pieces.mass[piece])
    for i in range(len(owner)):
        piece = slot_of(pieces.label, cloud.cell_of[i], owner[i])
        component[i] = FREE if owner[i] == FREE or piece < 0 else parent[piece]
    return count


def contacts(cloud: Cloud, owner: Ints) -> Ints:
    """Rows of (label, higher label, cell) for each cell in or beside which two labels meet."""
    found = np.empty((len(cloud.centers) * 8, 3), np.int32)
    return found[: _list_contacts(cloud, pieces_of(cloud, owner), found)]


@lean_kernel
def _list_contacts(cloud: Cloud, pieces: Pieces, found: Ints) -> int:
    count = 0
    for cell in range(len(cloud.centers)):
        first = count
        for own in range(cell * SLOTS, (cell + 1) * SLOTS):
            low = pieces.label[own]
            if low == FREE:
                break
            for slot in range(-1, LINKS // 2):
                other = near(cloud, cell, slot)
                for piece in range(other * SLOTS, (other + 1) * SLOTS):
                    high = pieces.label[piece]
                    if other < 0 or high == FREE:
                        break
                    new = high > low and count < len(found)
                    for known in range(first, count):
                        new &= found[known, 0] != low or found[known, 1] != high
                    if new:
                        found[count, 0], found[count, 1], found[count, 2] = low, high, cell
                        count += 1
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
