"""Which of the points that no primitive took belong together."""

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree

from ..arrays import Floats, Ints

_FEWEST = 10  # points; a smaller cluster is strays


def one_in_each_cell(points: Floats, cell: float, labels: Ints | int = 0) -> tuple[Ints, Ints]:
    """The rows of one point of each label in each cell of a grid, and each point's place among those rows."""
    keys = np.zeros(len(points), np.int64) + labels
    for column in points.T:
        cells = np.floor(column / cell).astype(np.int64)
        cells -= cells.min(initial=0)
        keys = keys * (cells.max(initial=0) + 1) + cells
    _, rows, places = np.unique(keys, return_index=True, return_inverse=True)
    return rows.astype(np.int32), places.astype(np.int32)


def connected(pairs: Ints, count: int) -> Ints:
    """The component of each of so many nodes."""
    links = coo_array((np.ones(len(pairs), bool), (pairs[:, 0], pairs[:, 1])), shape=(count, count))
    return connected_components(links, directed=False)[1]


def clusters_of(points: Floats, reach: float) -> Ints:
    """The cluster of each point, the largest first, or -1. Points within `reach` of each other share one."""
    rows, places = one_in_each_cell(points, reach / 2)
    pairs = KDTree(points[rows], balanced_tree=False).query_pairs(reach, output_type="ndarray")
    pieces = connected(pairs, len(rows))[places]
    sizes = np.bincount(pieces)
    ranks = np.argsort(np.argsort(-sizes, kind="stable"))
    return np.where(sizes >= _FEWEST, ranks, -1).astype(np.int32)[pieces]
