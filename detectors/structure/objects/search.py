"""Finds trained objects in what a scan's structure leaves."""

from collections.abc import Iterator, Sequence

import numpy as np

from ...arrays import Flags
from ..elements import Element, Item, Reading
from ..graph import Graph
from ..site import Site
from .heaps import Heap, heaps_of
from .lattice import Lattice
from .leftovers import unknowns_in
from .shells import face
from .surroundings import Surroundings
from .training import TrainedClass

_COARSEST = 0.12  # metres between points; a sparser scan shows no furniture


def find_objects(site: Site, graph: Graph, structure: Sequence[Element], classes: Sequence[TrainedClass]) -> list[Item]:
    """The objects of the classes, and those of no class as `unknown`."""
    if site.spacing > _COARSEST:
        return []
    around, owners = Surroundings(site, structure), np.full(len(site.points), -1)
    items: list[Item] = []
    for heap in heaps_of(site, graph.segments, structure):
        for item, is_own in _items_in(heap, classes, around):
            owners[heap.rows[is_own[heap.places]]] = len(items)
            items.append(item)
    for primitive, rows in enumerate(site.rows):
        votes = np.bincount(owners[rows] + 1, minlength=1)
        if votes.argmax():
            items[votes.argmax() - 1].members.append(primitive)
    return items


def _items_in(heap: Heap, classes: Sequence[TrainedClass], around: Surroundings) -> Iterator[tuple[Item, Flags]]:
    if around.sight is not None:
        face(heap.shell, around.sight.towards(heap.shell.points))
    lattice = Lattice(heap, [one for one in classes if one.examples], around)
    known = [(_item(readings), is_own) for readings, is_own in lattice.choices()]
    yield from known
    yield from unknowns_in(heap, lattice.is_taken, [item for item, _ in known], around)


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
