"""Of what no class explains, tells things from scraps of the structure and glimpses of what is hidden."""

from collections.abc import Iterator, Sequence

import numpy as np
from scipy.sparse.csgraph import connected_components

from ...arrays import Flags, Floats
from ...assemblies.groups import bounded
from ...grouping import members_by_label
from ..elements import Bounded, Item
from .heaps import Heap
from .surroundings import Surroundings

_SMALLEST, _BULKY = 30, 150  # samples of a thing that rests on something, and of one that does not
_SLACK = 0.08  # metres round an object's bounds
_MOSTLY = 0.7
_RESTING = 0.25  # metres from a thing's lowest sample down to what carries it
_THIN = 0.035  # metres: the standard deviation across a sheet
_HIGH = 2.2  # metres above the floor: what reaches higher is part of the building


def unknowns_in(
    heap: Heap, is_taken: Flags, known: Sequence[Item], around: Surroundings
) -> Iterator[tuple[Item, Flags]]:
    """Each with its samples."""
    rest = np.flatnonzero(~is_taken)
    count, pieces = connected_components(heap.links[rest][:, rest], directed=False)
    for rows in members_by_label(pieces, count):
        points = heap.shell.points[rest[rows]]
        if len(points) >= _SMALLEST and _is_a_thing(points, known, around):
            x, y = np.linalg.eigh(np.cov(points[:, :2].T))[1][:, 1]
            item = Item(**bounded(points, np.array([[x, y, 0], [-y, x, 0], [0, 0, 1]])), confidence=0.0)
            yield item, np.isin(np.arange(len(is_taken)), rest[rows])


def _is_a_thing(points: Floats, known: Sequence[Item], around: Surroundings) -> bool:
    if any(_holds(item, points).mean() > _MOSTLY for item in known):
        return False
    if (around.is_relief(points) | around.is_outside(points)).mean() > _MOSTLY:
        return False
    foot = np.append(points[:, :2].mean(axis=0), points[:, 2].min())
    floor = around.floor_under(points.mean(axis=0, keepdims=True))[0]
    is_sheet = np.linalg.eigvalsh(np.cov(points.T))[0] < _THIN**2
    if around.is_indoors and points[:, 2].max() > floor + _HIGH:
        return False
    if any(_holds(item, foot - [[0, 0, _RESTING / 2]])[0] for item in known):
        return True
    return not is_sheet and (len(points) >= _BULKY or not foot[2] > floor + _RESTING)


def _holds(box: Bounded, points: Floats) -> Flags:
    return (np.abs((points - box.center) @ box.axes.T) < box.size / 2 + _SLACK).all(axis=1)
