"""Clusters of elements with a shape each, and the two orders in which neighbours merge (Attene 2006)."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from heapq import heappop, heappush

import numpy as np

from ..arrays import Ints
from ..grouping import members_by_label
from ..limits import Limits
from ..shapes.shape import Shape
from .elements import NOISE_LIMIT, Elements, distinct_pairs
from .proxies import closest_shape, measure

_SLIGHT = 0.03  # a cluster of this share of its neighbour would hardly move that one's shape
_REGROWN = 1.6  # a fit is worth making again after this much growth
_HOPE = 0.15  # of the cost of keeping the heavier shape: about the least that a new fit brings it down to

Merge = tuple[int, int]  # the cluster that stays, and the one that it takes in


@dataclass
class Cluster:
    members: Ints
    shape: Shape
    weight: float
    fitted_size: int  # how many members it had when its shape was fitted
    neighbours: set[int] = field(default_factory=set)
    smooth: set[int] = field(default_factory=set)  # the neighbours that it meets without a crease


class Clusters(dict[int, Cluster]):
    """By label. A merged cluster has the label of its heavier part."""

    def __init__(self, elements: Elements, labels: Ints, shapes: list[Shape], limits: Limits) -> None:
        self.elements, self.limits = elements, limits
        weights = np.bincount(labels, elements.weights, len(shapes)).tolist()
        for label, members in enumerate(members_by_label(labels, len(shapes))):
            if len(members):
                self[label] = Cluster(members, shapes[label], weights[label], len(members))
        for side, pairs in (("neighbours", elements.pairs), ("smooth", elements.pairs[elements.smooth])):
            for a, b in distinct_pairs(labels[pairs]).tolist():
                getattr(self[a], side).add(b)
                getattr(self[b], side).add(a)

    def result(self) -> tuple[Ints, list[Shape]]:
        """A label from 0 for each element, and the shape of each label."""
        labels = np.empty(len(self.elements.weights), np.int32)
        for label, cluster in enumerate(self.values()):
            labels[cluster.members] = label
        return labels, [cluster.shape for cluster in self.values()]

    def heavier_first(self, a: int, b: int) -> Merge:
        return (a, b) if (self[a].weight, b) > (self[b].weight, a) else (b, a)

    def pairs(self) -> list[Merge]:
        return [(a, b) for a, cluster in self.items() for b in cluster.neighbours if a < b]

    def error(self, shape: Shape, label: int) -> float:
        return self[label].weight * measure(self.elements, shape, self[label].members)[0]

    def explains(self, shape: Shape, label: int) -> bool:
        return measure(self.elements, shape, self[label].members)[1] <= NOISE_LIMIT

    def fit(self, *labels: int) -> Shape:
        """The shape for these clusters together, starting from that of the first."""
        parts = [self[label].members for label in labels]
        return closest_shape(self.elements, parts, self[labels[0]].shape, self.limits)

    def join(self, kept: int, gone: int, shape: Shape) -> set[int]:
        """Returns the neighbours for which a merge with the kept cluster now has another price."""
        cluster, other = self[kept], self.pop(gone)
        cluster.members, cluster.weight = (
            np.concatenate([cluster.members, other.members]),
            cluster.weight + other.weight,
        )
        for side in ("neighbours", "smooth"):
            for label in getattr(other, side):
                getattr(self[label], side).remove(gone)
                if label != kept:
                    getattr(self[label], side).add(kept)
                    getattr(cluster, side).add(label)
        if shape is cluster.shape:
            return other.neighbours - {kept}
        cluster.shape, cluster.fitted_size = shape, len(cluster.members)
        return cluster.neighbours


def merges_within_noise(clusters: Clusters) -> Iterator[Merge]:
    """Merge while one shape explains both sides: first where that is a shape they have, then the lightest pairs.

    Few facets lie exactly on many false shapes. Light pairs first gives those of a fillet to each other before a
    large tangent face can claim one.
    """
    queue: list[tuple[float, int, int]] = []
    refused: dict[Merge, int] = {}

    def offer(a: int, b: int) -> None:
        if b in clusters[a].smooth:
            heappush(queue, (0.0 if _shared_shape(clusters, a, b) else clusters[a].weight + clusters[b].weight, a, b))

    for pair in clusters.pairs():
        offer(*pair)
    while queue:
        key, a, b = heappop(queue)
        if a not in clusters or b not in clusters:
            continue
        a, b = clusters.heavier_first(a, b)
        shape, weight = None if key else _shared_shape(clusters, a, b), clusters[a].weight + clusters[b].weight
        if shape is None and key < weight:
            heappush(queue, (weight, a, b))
        elif shape := _refreshed(clusters, a, b, shape, refused):
            for other in clusters.join(a, b, shape):
                offer(a, other)
            yield a, b


def _shared_shape(clusters: Clusters, a: int, b: int) -> Shape | None:
    """The shape of one cluster, if it explains the other."""
    for own, other in ((a, b), (b, a)):
        if 4 * len(clusters[own].members) >= len(clusters[other].members) and clusters.explains(
            clusters[own].shape, other
        ):
            return clusters[own].shape
    return None


def _refreshed(clusters: Clusters, a: int, b: int, shared: Shape | None, refused: dict[Merge, int]) -> Shape | None:
    """A new fit that explains both, where one is worth trying; or else the shape that they share, if any."""
    few, many = sorted(len(clusters[label].members) for label in (a, b))
    if shared and few + many < _REGROWN * clusters[a].fitted_size:
        return shared
    if not shared and (few < _SLIGHT * many or few + many < _REGROWN * refused.get((a, b), 0)):
        return None
    refused[a, b] = clusters[a].fitted_size = few + many
    shape = clusters.fit(a, b)
    return shape if clusters.explains(shape, a) and clusters.explains(shape, b) else shared


def cheapest_merges(clusters: Clusters) -> Iterator[Merge]:
    """Merge the neighbours whose error grows least, until none are left.

    Fits are the dear part. So a pair waits with a hopeful guess at its cost, and is fitted when that comes first.
    """
    queue: list[tuple[float, int, int, int]] = []
    offers: dict[Merge, tuple[int, Shape | None]] = {}  # each pair's latest entry in the queue, and its fit
    errors = {label: clusters.error(cluster.shape, label) for label, cluster in clusters.items()}

    def offer(a: int, b: int, cost: float, shape: Shape | None) -> None:
        number = offers.get((a, b), (0,))[0] + 1
        offers[a, b] = number, shape
        heappush(queue, (cost, a, b, number))

    def guess(a: int, b: int) -> None:
        a, b = clusters.heavier_first(a, b)
        cost, slight = (
            clusters.error(clusters[a].shape, b) - errors[b],
            clusters[b].weight < _SLIGHT * clusters[a].weight,
        )
        offer(a, b, cost if slight else _HOPE * cost, clusters[a].shape if slight else None)

    for pair in clusters.pairs():
        guess(*pair)
    while queue:
        _, a, b, number = heappop(queue)
        latest, shape = offers[a, b]
        if number != latest or a not in clusters or b not in clusters or clusters.heavier_first(a, b) != (a, b):
            continue
        shape, fitted = shape or clusters.fit(a, b), shape is not None
        error = clusters.error(shape, a) + clusters.error(shape, b)
        if not fitted:
            offer(a, b, error - errors[a] - errors[b], shape)
            continue
        errors[a], changed = error, clusters.join(a, b, shape)
        for other in clusters[a].neighbours:
            if other in changed or clusters.heavier_first(a, other) not in offers:
                guess(a, other)
        yield a, b
