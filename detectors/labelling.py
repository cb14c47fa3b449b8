"""Give each point to the likeliest of the shapes round its cell.

A shape's likelihood is that of the point's distance, times a prior from the labels nearby. The prior is one
linear function for each cell and shape, so no point needs its own neighbours.
"""

import math
from typing import NamedTuple

import numpy as np
from numba import prange

from .arrays import Flags, Floats, Ints
from .cloud import LINKS, Cloud, Prepared, near, span
from .compiled import formula, kernel, parallel_kernel, lean_kernel
from .flooding import AGREEMENT, FREE, agrees, is_flat
from .shapes.kinds import distance, normal
from .shapes.shape import load
from .solvers import table
from .tree import Tree, descend
from .vectors import ZERO, Vector, along, dot, minus, row, set_row, squared_distance, times
from .working import Placement, to_working

SLOTS = 6  # the most shapes that a cell holds, or chooses from
_CELL_CHUNK, _POINT_CHUNK, _BATCH = 256, 8192, 32


class Pieces(NamedTuple):
    """The points of one label in one cell. Row `cell * SLOTS + slot`; unused slots have the label FREE."""

    label: Ints
    mass: Floats
    center: Floats


class Choices(NamedTuple):
    """The shapes that each cell's points choose from, laid out like `Pieces`."""

    label: Ints
    bias: Floats  # the cost of a point on the shape at the cell's centre
    pull: Floats  # how fast that cost falls with position
    shapes: Floats  # by label
    scatters: Floats
    bands: Floats  # by label, in noise sigmas


def pieces_of(cloud: Cloud, owner: Ints) -> Pieces:
    rows = len(cloud.centers) * SLOTS
    pieces = Pieces(np.full(rows, FREE, np.int32), np.zeros(rows), np.empty((rows, 3)))
    _gather_pieces(cloud, owner, pieces)
    return pieces


@formula
def slot_of(labels: Ints, cell: int, label: int) -> int:
    """The cell's row that has the label, or else its first unused one, or -1."""
    for place in range(cell * SLOTS, (cell + 1) * SLOTS):
        if labels[place] == label or labels[place] == FREE:
            return place
    return -1


@lean_kernel
def _gather_pieces(cloud: Cloud, owner: Ints, pieces: Pieces) -> None:
    for cell in range(len(cloud.centers)):
        for i in span(cloud, cell):
            place = slot_of(pieces.label, cell, owner[i])
            if owner[i] == FREE or place < 0 or pieces.label[place] != FREE:
                continue
            total, mass = ZERO, 0.0
            for j in span(cloud, cell):
                same = 1.0 if owner[j] == owner[i] else 0.0
                total, mass = along(total, row(cloud.points, j), same), mass + same
            pieces.label[place], pieces.mass[place] = owner[i], mass
            set_row(pieces.center, place, times(total, 1 / mass))


def relabel(cloud: Cloud, owner: Ints, on_edge: Flags, shapes: Floats, scatters: Floats, bands: Floats) -> Choices:
    """Label the working points anew, in place, flag those that a second shape crosses, and return the rule that did it."""
    rows = len(cloud.centers) * SLOTS
    choices = Choices(np.full(rows, FREE, np.int32), np.zeros(rows), np.zeros((rows, 3)), shapes, scatters, bands)
    _relabel_all(cloud, pieces_of(cloud, owner), choices, owner, on_edge)
    return choices


@parallel_kernel
def _relabel_all(cloud: Cloud, pieces: Pieces, choices: Choices, owner: Ints, on_edge: Flags) -> None:
    for chunk in prange(len(cloud.centers) // _CELL_CHUNK + 1):
        _relabel_chunk(cloud, pieces, choices, owner, on_edge, np.int64(chunk) * _CELL_CHUNK)


@lean_kernel
def _relabel_chunk(cloud: Cloud, pieces: Pieces, choices: Choices, owner: Ints, on_edge: Flags, first: int) -> None:
    for cell in range(first, min(first + _CELL_CHUNK, len(cloud.centers))):
        _list_choices(cloud, pieces, choices, cell)
        for i in span(cloud, cell):
            point = row(cloud.points, i)
            owner[i], _, rival = _likeliest(cloud, choices, cell, point)
            on_edge[i] = rival != FREE and AGREEMENT > abs(
                dot(normal(load(choices.shapes, owner[i]), point), normal(load(choices.shapes, rival), point))
            )


@formula
def _list_choices(cloud: Cloud, pieces: Pieces, choices: Choices, cell: int) -> None:
    center, width = row(cloud.centers, cell), 0.45 * cloud.reach[cell]
    for slot in range(-1, LINKS):
        other = near(cloud, cell, slot)
        if other < 0:
            break
        unexplained = cloud.start[other + 1] - cloud.start[other] + 0.0
        for piece in range(other * SLOTS, (other + 1) * SLOTS):
            unexplained -= pieces.mass[piece]
        for piece in range(other * SLOTS, (other + 1) * SLOTS):
            label = pieces.label[piece]
            if label == FREE:
                break
            place = slot_of(choices.label, cell, label)
            if place < 0 or pieces.mass[piece] < 0.4 * unexplained:  # a few points in clutter spread no further
                continue
            offset = minus(row(pieces.center, piece), center)
            weight = pieces.mass[piece] / (1 + dot(offset, offset) / (3 * width * width)) ** 4
            choices.label[place] = label
            choices.bias[place] += weight
            set_row(choices.pull, place, along(row(choices.pull, place), offset, weight))
    for place in range(cell * SLOTS, (cell + 1) * SLOTS):
        label, mass = choices.label[place], choices.bias[place]
        if label == FREE:
            break
        set_row(choices.pull, place, times(row(choices.pull, place), 2 / (mass * width * width)))
        choices.bias[place] = math.log(choices.scatters[label] / mass)
        if is_flat(cloud, cell, choices.bands[label]) and not agrees(cloud, cell, load(choices.shapes, label)):
            choices.bias[place] += 2.0


@formula
def _likeliest(cloud: Cloud, choices: Choices, cell: int, point: Vector) -> tuple[int, float, int]:
    """A point's label, its distance from that shape, and another label that it could have had."""
    offset = minus(point, row(cloud.centers, cell))
    best, rival, least, deviation = FREE, FREE, math.inf, 0.0
    if dot(offset, offset) <= cloud.reach[cell] ** 2:
        for place in range(cell * SLOTS, (cell + 1) * SLOTS):
            label = choices.label[place]
            if label == FREE:
                break
            away = abs(distance(load(choices.shapes, label), point))
            sigmas = away / cloud.noise[cell]
            price = (sigmas / choices.scatters[label]) ** 2 / 2 + choices.bias[place] - dot(row(choices.pull, place), offset)
            if sigmas <= choices.bands[label]:
                if price < least:
                    best, rival, least, deviation = label, best, price, away
                else:
                    rival = label
    return best, deviation, rival


def label_input(prepared: Prepared, choices: Choices, points: Floats) -> tuple[Ints, Floats]:
    """The label of every input point, and for each label its count, sum of squared distances and largest distance."""
    labels = np.empty(len(points), np.int32)
    chunks = min(len(points) // _POINT_CHUNK + 1, 64)
    tallies = np.zeros((chunks, len(choices.shapes) + 1, 3))
    _label_all(prepared.cloud, prepared.tree, prepared.cell_of_node, prepared.placement, choices, points, labels, tallies)
    return labels, np.column_stack([tallies[:, 1:, :2].sum(axis=0), tallies[:, 1:, 2].max(axis=0)])


@parallel_kernel
def _label_all(cloud: Cloud, tree: Tree, cell_of_node: Ints, placement: Placement, choices: Choices, points: Floats, labels: Ints, tallies: Floats) -> None:
    for chunk in prange(len(tallies)):
        _label_chunk(cloud, tree, cell_of_node, placement, choices, points, labels, tallies, np.int64(chunk), table(_BATCH, 3), np.empty(_BATCH, np.int32))


@lean_kernel
def _label_chunk(cloud: Cloud, tree: Tree, cell_of_node: Ints, placement: Placement, choices: Choices, points: Floats, labels: Ints, tallies: Floats, chunk: int, batch: Floats, nodes: Ints) -> None:
    stop = len(points) * (chunk + 1) // len(tallies)
    for first in range(len(points) * chunk // len(tallies), stop, _BATCH):
        for i in range(_BATCH):
            set_row(batch, i, to_working(placement, row(points, min(first + i, stop - 1))))
            nodes[i] = 0
        descend(tree, batch, nodes)
        for i in range(min(_BATCH, stop - first)):
            label, away, _ = _likeliest(cloud, choices, cell_of_node[nodes[i]], row(batch, i))
            labels[first + i] = label
            tallies[chunk, label + 1, 0] += 1
            tallies[chunk, label + 1, 1] += away * away
            tallies[chunk, label + 1, 2] = max(tallies[chunk, label + 1, 2], away)
