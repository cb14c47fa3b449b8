"""Planes from moments, which add up: the price of a merge is then the same for clusters of any size."""

from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Ints
from ..compiled import formula, lean_kernel
from ..connectivity import root_of
from ..meshes.topology import numbered
from ..shapes.shape import PLANE, ROW_WIDTH, make, store
from ..vectors import TINY, ZERO_MATRIX, Matrix, Vector, add_outer, along, apply, dot, eigen, minus, row, set_row
from .elements import NOISE_LIMIT, Elements, distinct_pairs

_ROUND_SHARE = 0.4  # of the possible merges: the cheapest, which one round makes


class _Moments(NamedTuple):
    """A row for each cluster. They are central, since raw moments would round away an exact mesh's flatness."""

    weights: Floats
    variances: Floats  # of the noise, summed by weight
    centers: Floats
    scatters: Floats  # three rows for each


def planes_of(elements: Elements, labels: Ints, count: int) -> Floats:
    """The table of each label's least-squares plane."""
    shapes = np.empty((count, ROW_WIDTH))
    _store_planes(_moments_of(elements, labels, count), shapes)
    return shapes


def merge_flats(elements: Elements, most: int) -> Ints:
    """Labels from cheapest merges by planes: all that noise explains, and more while there are over `most` clusters."""
    count = len(elements.weights)
    roots = np.arange(count, dtype=np.int32)
    moments = _moments_of(elements, roots, count)
    for limit, fewest in ((NOISE_LIMIT, 1), (np.inf, most)):
        pairs = distinct_pairs(roots[elements.pairs])
        while count > fewest:
            costs = np.empty(len(pairs))
            _price_all(moments, pairs, limit, costs)
            pairs, costs = pairs[costs < np.inf], costs[costs < np.inf]  # growing seldom makes a refused pair flat
            if not len(pairs):
                break
            order = np.argsort(costs)[: int(_ROUND_SHARE * len(costs)) + 1]
            count -= _merge_round(moments, roots, pairs[order], limit, costs[order[-1]], count - fewest)
            pairs = distinct_pairs(roots[pairs])
    return numbered(roots)


def _moments_of(elements: Elements, labels: Ints, count: int) -> _Moments:
    moments = _Moments(np.full(count, TINY), np.zeros(count), np.zeros((count, 3)), np.zeros((3 * count, 3)))
    _accumulate(elements, labels, moments)
    return moments


@formula
def _scatter(moments: _Moments, cluster: int) -> Matrix:
    scatters = moments.scatters
    return row(scatters, 3 * cluster), row(scatters, 3 * cluster + 1), row(scatters, 3 * cluster + 2)


@formula
def _pooled(moments: _Moments, cluster: int, weight: float, center: Vector, scatter: Matrix) -> tuple[Vector, Matrix]:
    """The centre and scatter of a cluster together with more points."""
    own, offset = _scatter(moments, cluster), minus(center, row(moments.centers, cluster))
    share = weight / (moments.weights[cluster] + weight)
    both = along(own[0], scatter[0], 1.0), along(own[1], scatter[1], 1.0), along(own[2], scatter[2], 1.0)
    return along(row(moments.centers, cluster), offset, share), add_outer(
        both, offset, share * moments.weights[cluster]
    )


@formula
def _add(moments: _Moments, cluster: int, weight: float, center: Vector, scatter: Matrix) -> None:
    center, scatter = _pooled(moments, cluster, weight, center, scatter)
    moments.weights[cluster] += weight
    set_row(moments.centers, cluster, center)
    for line in range(3):
        set_row(moments.scatters, 3 * cluster + line, scatter[line])


@lean_kernel
def _accumulate(elements: Elements, labels: Ints, moments: _Moments) -> None:
    for element in range(len(labels)):
        first, last, weight = elements.start[element], elements.start[element + 1], elements.weights[element]
        moments.variances[labels[element]] += weight * elements.noise[element] ** 2
        for i in range(first, last):
            _add(moments, labels[element], weight / (last - first), row(elements.points, i), ZERO_MATRIX)


@lean_kernel
def _store_planes(moments: _Moments, shapes: Floats) -> None:
    for cluster in range(len(shapes)):
        normal = _principal(_scatter(moments, cluster))
        store(shapes, cluster, make(PLANE, row(moments.centers, cluster), normal, 0.0, 0.0))


@formula
def _principal(scatter: Matrix) -> Vector:
    """The direction of least spread. `eigen` loses it in a matrix of very small numbers, so that is scaled."""
    scale, zero = 1 / (scatter[0][0] + scatter[1][1] + scatter[2][2] + TINY), ZERO_MATRIX[0]
    return eigen((along(zero, scatter[0], scale), along(zero, scatter[1], scale), along(zero, scatter[2], scale)))[0][2]


@lean_kernel
def _price(moments: _Moments, a: int, b: int, limit: float) -> float:
    """The two clusters' error about one plane, or infinity if that of either is over `limit` variances."""
    center, scatter = _pooled(moments, a, moments.weights[b], row(moments.centers, b), _scatter(moments, b))
    normal, total = _principal(scatter), 0.0
    for part in (a, b):
        height = dot(normal, minus(row(moments.centers, part), center))
        error = dot(normal, apply(_scatter(moments, part), normal)) + moments.weights[part] * height * height
        total += np.inf if error > limit * moments.variances[part] else error
    return total


@lean_kernel
def _price_all(moments: _Moments, pairs: Ints, limit: float, costs: Floats) -> None:
    for i in range(len(pairs)):
        costs[i] = _price(moments, pairs[i, 0], pairs[i, 1], limit)


@lean_kernel
def _merge_round(moments: _Moments, roots: Ints, pairs: Ints, limit: float, dearest: float, most: int) -> int:
    """Merge at most `most` of the pairs in turn, unless earlier merges have made one too dear. Returns how many."""
    done = 0
    for i in range(len(pairs)):
        a, b = root_of(roots, pairs[i, 0]), root_of(roots, pairs[i, 1])
        a, b = min(a, b), max(a, b)
        if a == b or done == most:
            continue
        cost = _price(moments, a, b, limit) if done else dearest
        if cost <= dearest or (limit < np.inf and cost <= moments.variances[a] + moments.variances[b]):
            _add(moments, a, moments.weights[b], row(moments.centers, b), _scatter(moments, b))
            moments.variances[a] += moments.variances[b]
            roots[b], done = a, done + 1
    for element in range(len(roots)):  # a root is lower than its members, so one pass reaches it
        roots[element] = roots[roots[element]]
    return done
