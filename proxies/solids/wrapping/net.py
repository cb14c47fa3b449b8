"""The zero surface of a field as a manifold of quads: a vertex in each cell that it crosses, a quad for each edge."""

from functools import cache
from itertools import combinations, product

import numpy as np

from ....detectors.arrays import Flags, Floats, Ints
from ....detectors.meshes.topology import connected

_CORNERS = np.array(list(product((0, 1), repeat=3)))
_EDGES = np.array([(a, b) for a, b in combinations(range(8), 2) if (a ^ b).bit_count() == 1])


def surface_net(field: np.ndarray) -> tuple[Floats, Ints]:
    """Places in the lattice, and quads that are anticlockwise from the negative side. Changes the field."""
    strides = np.array([field.shape[1] * field.shape[2], field.shape[2], 1])
    values, corners = field.reshape(-1), _CORNERS @ strides
    cells = _crossed_cells(values, corners)
    _fill_pinches(values, corners, cells)
    cells = _crossed_cells(values, corners)
    at_corners = values[cells[:, None] + corners]
    first, second = at_corners[:, _EDGES[:, 0]], at_corners[:, _EDGES[:, 1]]
    crossed = (first > 0) != (second > 0)
    shares = np.divide(first, first - second, out=np.zeros(first.shape), where=crossed).clip(0.01, 0.99) * crossed
    starts, ends = _CORNERS[_EDGES.T]
    within = (crossed @ starts + shares @ (ends - starts)) / crossed.sum(axis=1, keepdims=True)
    quads = []
    for axis in range(3):
        nodes = cells[(values[cells] > 0) != (values[cells + strides[axis]] > 0)]
        across, beyond = strides[(axis + 1) % 3], strides[(axis + 2) % 3]
        round_edge = np.searchsorted(cells, nodes[:, None] - [0, across, across + beyond, beyond])
        quads.append(np.where(values[nodes, None] > 0, round_edge, round_edge[:, ::-1]))
    return np.column_stack(np.unravel_index(cells, field.shape)) + within, np.vstack(quads).astype(np.int32)


def _crossed_cells(values: np.ndarray, corners: np.ndarray) -> np.ndarray:
    inside, count = values > 0, len(values) - corners[-1]
    crossed = np.zeros(count, bool)
    for corner in corners[1:]:
        crossed |= inside[corner : corner + count] != inside[:count]
    return np.flatnonzero(crossed)


def _fill_pinches(values: np.ndarray, corners: np.ndarray, cells: np.ndarray) -> None:
    """Add material where two parts of it, or of the air, meet only in an edge or a corner."""
    while len(cells := cells[_pinches()[(values[cells[:, None] + corners] > 0) @ (1 << np.arange(8))]]):
        nodes = cells[:, None] + corners
        filled = nodes[np.arange(len(cells)), np.where(values[nodes] > 0, -np.inf, values[nodes]).argmax(axis=1)]
        values[filled] = 1e-3
        cells = np.unique(filled[:, None] - corners)


@cache
def _pinches() -> Flags:
    """For each choice of a cell's corners, whether those or the others fall apart, in the cell or on a side."""
    inside = np.arange(256)[:, None] >> np.arange(8) & 1
    choices, edges = np.nonzero(inside[:, _EDGES[:, 0]] == inside[:, _EDGES[:, 1]])
    roots = connected(256 * 8, *(8 * choices + _EDGES[edges].T)).reshape(256, 8)
    pinched = (roots % 8 == np.arange(8)).sum(axis=1) > 2
    for axis, side in product(range(3), (0, 1)):
        a, b, c, d = inside[:, _CORNERS[:, axis] == side].T
        pinched |= (a == d) & (b == c) & (a != b)
    return pinched
