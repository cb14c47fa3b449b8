"""From a label for each point to the points of each label."""

from itertools import pairwise

import numpy as np

from .arrays import Ints, unsigned
from .compiled import formula, lean_kernel


def members_by_label(labels: Ints, count: int) -> list[Ints]:
    """The points of each label from 0 to count - 1. Those of label -1 are left out."""
    ends, order = np.zeros(count + 2, np.int32), np.empty(len(labels), np.int32)
    _sort_by_label(labels, ends, order)
    return [order[start:stop] for start, stop in pairwise(ends[:-1].tolist())]


@lean_kernel
def _sort_by_label(labels: Ints, ends: Ints, order: Ints) -> None:
    """A counting sort of whole runs, which are long. Afterwards `ends[label + 1]` is where the label's points end."""
    start = 0
    while start < len(labels):
        stop = _end_of_run(labels, start)
        ends[labels[start] + 2] += stop - start
        start = stop
    for i in range(1, len(ends)):
        ends[i] += ends[i - 1]
    start = 0
    while start < len(labels):
        stop, place = _end_of_run(labels, start), ends[labels[start] + 1]
        for i in range(stop - start):
            order[unsigned(place + i)] = start + i
        ends[labels[start] + 1], start = place + stop - start, stop


@formula
def _end_of_run(labels: Ints, start: int) -> int:
    stop = start + 1
    while stop < len(labels) and labels[unsigned(stop)] == labels[start]:
        stop += 1
    return stop


@lean_kernel
def translate(labels: Ints, table: Ints) -> None:
    """Look each label up in the table, in place. Label -1 takes its last entry."""
    for i in range(len(labels)):
        labels[i] = table[labels[i]]
