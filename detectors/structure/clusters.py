"""Which of the points that no primitive took belong together."""

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree

from ..arrays import Floats, Ints

_FEWEST = 10  # points; a smaller cluster is strays
_CROWN, _CROWN_SHARE = 3.0, 0.25  # a summit is highest within this many metres, and this share of its cluster's height


def one_in_each_cell(points: Floats, cell: float, labels: Ints | int = 0) -> tuple[Ints, Ints]:
    """The rows of the first point of each label in each cell of a grid, and each point's place among those rows."""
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
    """The cluster of each point, the largest first, or -1. Points hang together across `reach`."""
    rows, places = one_in_each_cell(points, reach / 2)
    pairs = KDTree(points[rows], balanced_tree=False).query_pairs(reach, output_type="ndarray")
    pieces = _by_summit(points[rows], connected(pairs, len(rows)))[places]
    sizes = np.bincount(pieces)
    ranks = np.argsort(np.argsort(-sizes, kind="stable"))
    return np.where(sizes >= _FEWEST, ranks, -1).astype(np.int32)[pieces]


def _by_summit(points: Floats, pieces: Ints) -> Ints:
    """Divide each piece among its summits, as trees whose crowns touch would otherwise be one."""
    if not len(points):
        return pieces
    ends = np.full((2, pieces.max() + 1), -np.inf)
    np.maximum.at(ends[0], pieces, points[:, 2])
    np.maximum.at(ends[1], pieces, -points[:, 2])
    radii = np.maximum(_CROWN, _CROWN_SHARE * ends.sum(axis=0))[pieces]
    plan = points[:, :2] / radii[:, None]
    downwards = np.argsort(-points[:, 2], kind="stable")
    tops = downwards[np.sort(one_in_each_cell(plan[downwards], 0.25, pieces[downwards])[0])]
    places = np.column_stack([plan, pieces * 1e3])  # the third coordinate keeps the pieces apart
    lower = KDTree(places[tops]).query_pairs(1, output_type="ndarray")[:, 1]
    return KDTree(places[np.delete(tops, lower)]).query(places)[1]
