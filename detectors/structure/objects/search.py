"""Finds trained objects in what a scan's structure leaves."""

from collections.abc import Iterator, Sequence

import numpy as np
from scipy.sparse.csgraph import connected_components

from ...arrays import Flags, Floats
from ...assemblies.groups import bounded
from ...grouping import members_by_label
from ..elements import Element, Item, Reading
from ..graph import Graph
from ..site import Site
from .heaps import Heap, heaps_of
from .lattice import Lattice
from .surroundings import Surroundings
from .training import TrainedClass

_COARSEST = 0.12  # metres between points; a sparser scan shows no furniture
_SMALLEST = 30  # samples of an unknown object
_SLACK = 0.08  # metres round an object's bounds


def find_objects(site: Site, graph: Graph, structure: Sequence[Element], classes: Sequence[TrainedClass]) -> list[Item]:
    """The objects of the classes, and those of no class as `unknown`."""
    if site.spacing > _COARSEST:
        return []
    around, owners = Surroundings(site, structure), np.full(len(site.points), -1)
    items: list[Item] = []
    for heap in heaps_of(site, graph.segments, structure):
        for item, is_own in _items_in(heap, Lattice(heap, [one for one in classes if one.examples], around)):
            owners[heap.rows[is_own[heap.places]]] = len(items)
            items.append(item)
    for primitive, rows in enumerate(site.rows):
        votes = np.bincount(owners[rows] + 1, minlength=1)
        if votes.argmax():
            items[votes.argmax() - 1].members.append(primitive)
    return items


def _items_in(heap: Heap, lattice: Lattice) -> Iterator[tuple[Item, Flags]]:
    points = heap.shell.points
    known = [(_item(readings), is_own) for readings, is_own in lattice.choices()]
    yield from known
    rest = np.flatnonzero(~lattice.is_taken)
    count, pieces = connected_components(heap.links[rest][:, rest], directed=False)
    for rows in members_by_label(pieces, count):
        own = points[rest[rows]]
        if len(own) >= _SMALLEST and not any(_holds(item, own).mean() > 0.7 for item, _ in known):
            yield _unknown(own), np.isin(np.arange(len(points)), rest[rows])


def _item(readings: list[Reading]) -> Item:
    best = readings[0]
    return Item(
        kind=best.kind,
        center=best.center,
        axes=best.axes,
        size=best.size,
        confidence=best.confidence,
        readings=readings,
    )


def _holds(item: Item, points: Floats) -> Flags:
    return (np.abs((points - item.center) @ item.axes.T) < item.size / 2 + _SLACK).all(axis=1)


def _unknown(points: Floats) -> Item:
    x, y = np.linalg.eigh(np.cov(points[:, :2].T))[1][:, 1]
    return Item(**bounded(points, np.array([[x, y, 0], [-y, x, 0], [0, 0, 1]])), confidence=0.0)
