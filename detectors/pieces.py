"""The points of one label in one cell: what labels are reasoned about by, in place of single points."""

from typing import NamedTuple

import numpy as np

from .arrays import Floats, Ints
from .cloud import LINKS, Cloud, span
from .compiled import formula, lean_kernel
from .flooding import FREE
from .vectors import ZERO, along, row, set_row, times

SLOTS = 6  # the most labels that a cell holds
_NONE = 2**31 - 1


class Pieces(NamedTuple):
    """Row `slot * cells + cell`, so that a cell's first piece, usually its only one, is in the row of its number."""

    label: Ints  # FREE in unused slots, which come last
    mass: Floats
    center: Floats
    free: Floats  # for each cell: how many of its points have no label
    sole: Ints  # for each cell: its one label, or FREE if it has none or several


def no_pieces(cloud: Cloud) -> Pieces:
    cells = len(cloud.centers)
    rows = cells * SLOTS
    return Pieces(
        np.empty(rows, np.int32), np.empty(rows), np.empty((rows, 3)), np.empty(cells), np.empty(cells, np.int32)
    )


@formula
def slots(cloud: Cloud, cell: int) -> range:
    return range(cell, SLOTS * len(cloud.centers), len(cloud.centers))


@formula
def slot_of(cloud: Cloud, labels: Ints, cell: int, label: int) -> int:
    """The cell's row that has the label, or else its first unused one, or -1."""
    for place in slots(cloud, cell):
        if labels[place] == label or labels[place] == FREE:
            return place
    return -1


@formula
def is_inland(cloud: Cloud, pieces: Pieces, cell: int) -> bool:
    """Whether the cell and all its links have one and the same label, as most do."""
    same = pieces.sole[cell] != FREE
    for slot in range(LINKS):
        other = cloud.links[cell, slot]
        same &= (other < 0) | (pieces.sole[other] == pieces.sole[cell])
    return same


@lean_kernel
def gather(cloud: Cloud, owner: Ints, pieces: Pieces) -> None:
    """Fill in the pieces from the points' labels."""
    for place in range(len(pieces.label)):
        pieces.label[place] = FREE
    for cell in range(len(cloud.centers)):
        left, label, count = cloud.start[cell + 1] - cloud.start[cell] + 0.0, FREE, 0
        for place in slots(cloud, cell):
            below, label = label, _NONE
            for i in span(cloud, cell):
                label = min(label, owner[i] if owner[i] > below else _NONE)
            if label == _NONE:
                break
            total, mass = ZERO, 0.0
            for i in span(cloud, cell):
                same = 1.0 if owner[i] == label else 0.0
                total, mass = along(total, row(cloud.points, i), same), mass + same
            pieces.label[place], pieces.mass[place] = label, mass
            set_row(pieces.center, place, times(total, 1 / mass))
            left, count = left - mass, count + 1
            if not left:
                break
        pieces.free[cell], pieces.sole[cell] = left, pieces.label[cell] if count == 1 else FREE
