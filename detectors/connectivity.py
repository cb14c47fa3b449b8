"""Which points of a label hang together, and which labels touch."""

import numpy as np

from .arrays import Ints
from .cloud import LINKS, Cloud, near, span
from .compiled import formula, kernel
from .flooding import FREE
from .labelling import SLOTS, Pieces, pieces_of, slot_of
from .vectors import row, squared_distance


def components(cloud: Cloud, owner: Ints) -> Ints:
    """For each point, a number that it shares with the points of its label that it is connected to, or FREE."""
    pieces = pieces_of(cloud, owner)
    component = np.empty_like(owner)
    _connect(cloud, owner, pieces, np.arange(len(pieces.label), dtype=np.int32), component)
    return component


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


@kernel
def _connect(cloud: Cloud, owner: Ints, pieces: Pieces, parent: Ints, component: Ints) -> None:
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
    for i in range(len(owner)):
        piece = slot_of(pieces.label, cloud.cell_of[i], owner[i])
        component[i] = FREE if owner[i] == FREE or piece < 0 else _root(parent, piece)


def contacts(cloud: Cloud, owner: Ints) -> Ints:
    """Rows of (label, higher label, cell) for each cell in or beside which two labels meet."""
    found = np.empty((len(cloud.centers) * 8, 3), np.int32)
    return found[: _list_contacts(cloud, pieces_of(cloud, owner), found)]


@kernel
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
    ends = np.cumsum(np.bincount(labels + 1, minlength=count + 1))
    order = np.empty(len(labels), np.int32)
    _scatter(labels, np.append(0, ends[:-1]), order)
    return [order[start:stop] for start, stop in zip(ends[:-1].tolist(), ends[1:].tolist(), strict=True)]


@kernel
def _scatter(labels: Ints, places: np.ndarray, order: Ints) -> None:
    for i in range(len(labels)):
        order[places[labels[i] + 1]] = i
        places[labels[i] + 1] += 1
