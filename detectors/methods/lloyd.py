"""Variational shape approximation (Cohen-Steiner 2004): partition by the proxies, fit the proxies, and repeat.

Proxies are of any kind (Simari 2005, Wu 2005), and are added where the error is greatest (Yan 2012).
"""

import math
from typing import Any

import numpy as np

from ...progress import Progress
from ..approximation.clusters import Clusters, merges_within_noise
from ..approximation.elements import NOISE_LIMIT, Elements, sums_by_label
from ..approximation.flats import merge_flats, planes_of
from ..approximation.flooding import Flood, Tally, tally
from ..approximation.proxies import closest_shape
from ..approximation.surfaces import approximate_cells, approximate_faces
from ..arrays import Floats, Ints
from ..grouping import members_by_label
from ..limits import Limits
from ..meshes.mesh import Mesh
from ..regions import Segmentation
from ..shapes.shape import PLANE, Shape, as_row, make, shape_in
from ..vectors import row

_MOST_ROUNDS, _RELAXATIONS = 24, 3
_GROWTH = 0.7  # with a count: the share of the regions, the worst, that are split in one round
_LEVER = 0.25  # of a region's width: with a count, normals weigh about as much as distances
_STEP = 4.0  # between the areas of neighbouring flats
_CHANGED = 0.05  # the share of a region's weight that must come or go for a new fit


def propose(segmentation: Segmentation, order: Ints, options: dict[str, Any], progress: Progress) -> None:
    approximate_cells(approximate, segmentation, np.ones(len(order), bool), options["count"] or 0, options, progress)


def propose_faces(mesh: Mesh, options: dict[str, Any], progress: Progress) -> tuple[Ints, list[Shape]]:
    return approximate_faces(
        approximate, mesh, np.ones(len(mesh.faces), bool), options["count"] or 0, options, progress
    )


def approximate(elements: Elements, count: int, limits: Limits, progress: Progress) -> tuple[Ints, list[Shape]]:
    """With a count, the graph must have no more pieces than that. Fewer proxies are used if they explain all of it."""
    if count:
        width = 4 * math.sqrt(elements.points[::7].var(axis=0).sum() / count)
        proxies = _Proxies(elements, elements.pairs, _LEVER * width, limits)
    else:
        proxies = _Proxies(elements, _open_pairs(elements), 0.0, limits)
    proxies.split_until(count or len(elements.weights), _GROWTH if count else 1.0, progress)
    if len(proxies.table) != count:
        return proxies.merged()
    for _ in range(_RELAXATIONS):
        progress(1.0, "Relaxing")
        proxies.relax()
    return proxies.labels, proxies.shapes()


def _open_pairs(elements: Elements) -> Ints:
    """The pairs that a region may spread across: no crease, and no step from a large flat to a small facet.

    A flat face and the first facets of its fillet lie exactly on a false shape, which no later step would undo.
    """
    flats, pairs = merge_flats(elements, len(elements.weights)), elements.pairs[elements.smooth]
    one, other = np.bincount(flats, elements.weights)[flats[pairs]].T
    return pairs[(one <= _STEP * other) & (other <= _STEP * one)]


class _Proxies:
    """A shape for each region. At first the regions are the pieces of the graph with these pairs.

    The `lever` makes the partition follow normals, which gives compact regions.
    """

    def __init__(self, elements: Elements, pairs: Ints, lever: float, limits: Limits) -> None:
        self.elements, self.limits = elements, limits
        self.flood = Flood(elements._replace(levers=np.maximum(elements.levers, lever)), pairs)
        self.labels = elements.components(pairs)
        planes = planes_of(elements, self.labels, int(self.labels.max()) + 1)
        self.table, self.tally = self._fitted(planes, np.full(len(planes), np.inf))

    def shapes(self) -> list[Shape]:
        return [shape_in(self.table, label) for label in range(len(self.table))]

    def merged(self) -> tuple[Ints, list[Shape]]:
        """The regions, with those joined that share a surface."""
        clusters = Clusters(self.elements, self.labels, self.shapes(), self.limits)
        for _ in merges_within_noise(clusters):
            pass
        return clusters.result()

    def split_until(self, count: int, share: float, progress: Progress) -> None:
        """Give the worst regions a second proxy at their worst element, until there are `count` or only noise."""
        for done in range(_MOST_ROUNDS):
            progress(max(done / _MOST_ROUNDS, len(self.table) / count), "Adding proxies")
            _, errors, excess, best, worst = self.tally
            rough = np.flatnonzero((excess > NOISE_LIMIT) & (best != worst))
            most = min(math.ceil(share * len(self.table)), count - len(self.table))
            split = rough[np.argsort(-errors[rough], kind="stable")][:most]
            if not len(split):
                return
            table = np.vstack([self.table, *map(self._tangent, worst[split].tolist())])
            table[split] = [self._tangent(element) for element in best[split].tolist()]  # so that both start alike
            self._step(table, np.append(best, worst[split]))

    def relax(self) -> None:
        self._step(self.table, self.tally.best)

    def _step(self, table: Floats, seeds: Ints) -> None:
        """One step of Lloyd's algorithm, from these proxies."""
        before, self.labels = self.labels, self.flood.partition(table, seeds)
        moved = np.flatnonzero(before != self.labels)
        sides, weights = np.append(before[moved], self.labels[moved]), np.tile(self.elements.weights[moved], 2)
        self.table, self.tally = self._fitted(table, sums_by_label(sides, weights, len(table)))

    def _fitted(self, known: Floats, moved: Floats) -> tuple[Floats, Tally]:
        """A plane where that will do. Otherwise a new fit, if enough weight has come or gone to change it."""
        table = planes_of(self.elements, self.labels, len(known))
        flat = tally(self.elements, table, self.labels)
        if self.limits.kinds == {PLANE}:
            return table, flat
        for label, members in enumerate(members_by_label(self.labels, len(table))):
            if flat.excess[label] > NOISE_LIMIT / 2 or PLANE not in self.limits.kinds:
                shape = shape_in(known, label)
                if shape.kind == PLANE or moved[label] > _CHANGED * flat.weights[label]:
                    shape = closest_shape(self.elements, [members], shape, self.limits)
                table[label] = as_row(shape)
        return table, tally(self.elements, table, self.labels)

    def _tangent(self, element: int) -> tuple[float, ...]:
        first, last = self.elements.start[element : element + 2]
        x, y, z = self.elements.points[first:last].mean(axis=0)
        return as_row(make(PLANE, (x, y, z), row(self.elements.normals, first), 0.0, 0.0))
