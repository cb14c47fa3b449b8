"""The partition step of Lloyd's algorithm: regions spread at once, and an element goes to the best that reaches it."""

import math
from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Ints
from ..compiled import formula, lean_kernel
from ..shapes.shape import load
from ..vectors import TINY
from .elements import Elements, sums_by_label
from .proxies import element_error

_BUCKETS, _BUCKETS_TO_AN_OCTAVE = 256, 3
_POINTS = 8  # of an element: enough to rank the shapes that reach it


class _Queue(NamedTuple):
    """Offers of a label to an element, in buckets by the logarithm of their error, which is faster than a heap."""

    heads: Ints
    following: Ints
    elements: Ints
    labels: Ints
    errors: Floats


class Tally(NamedTuple):
    """How each region fares under its shape."""

    weights: Floats
    errors: Floats  # summed by weight
    excess: Floats  # the mean error, in variances of the noise
    best: Ints  # its closest element
    worst: Ints  # the one that adds most to its error


def tally(elements: Elements, shapes: Floats, labels: Ints) -> Tally:
    errors, (best, worst) = np.empty(len(labels)), np.full((2, len(shapes)), -1, np.int32)
    _find_extremes(elements, shapes, labels, errors, best, worst)
    errors *= elements.weights
    weights, summed, excess = (
        sums_by_label(labels, values, len(shapes)) for values in (elements.weights, errors, errors / elements.noise**2)
    )
    return Tally(weights, summed, excess / (weights + TINY), best, worst)


class Flood:
    """Holds the graph's lists of neighbours, and the queue that each partition uses."""

    def __init__(self, elements: Elements, pairs: Ints) -> None:
        count, ends = len(elements.weights), pairs.ravel()
        self._elements, self._start = elements, np.append(0, np.cumsum(np.bincount(ends, minlength=count)))
        self._links = np.empty(len(ends), np.int32)
        _list_links(np.ascontiguousarray(pairs), self._start[:-1].copy(), self._links)
        offers = len(pairs) + count
        following, offered, labels = np.empty((3, offers), np.int32)
        self._queue = _Queue(np.empty(_BUCKETS, np.int32), following, offered, labels, np.empty(offers))

    def partition(self, shapes: Floats, seeds: Ints) -> Ints:
        """The label of each element. Region k starts at seeds[k]. Every piece of the graph needs a seed."""
        count, self._queue.heads[:] = len(self._elements.weights), -1
        labels, errors = np.full(count, -1, np.int32), np.full(count, np.inf)
        _flood(self._elements, self._start, self._links, shapes, seeds, self._queue, labels, errors)
        return labels


@lean_kernel
def _list_links(pairs: Ints, places: Ints, links: Ints) -> None:
    for i in range(len(pairs)):
        for side in range(2):
            links[places[pairs[i, side]]] = pairs[i, 1 - side]
            places[pairs[i, side]] += 1


@formula
def _offer(queue: _Queue, place: int, element: int, label: int, error: float, bucket: int) -> None:
    queue.elements[place], queue.labels[place], queue.errors[place] = element, label, error
    queue.following[place], queue.heads[bucket] = queue.heads[bucket], place


@lean_kernel
def _flood(
    elements: Elements,
    start: Ints,
    links: Ints,
    shapes: Floats,
    seeds: Ints,
    queue: _Queue,
    labels: Ints,
    errors: Floats,
) -> None:
    for label in range(len(seeds)):
        errors[seeds[label]] = element_error(elements, load(shapes, label), seeds[label], _POINTS)
        _offer(queue, label, seeds[label], label, errors[seeds[label]], 0)
    used, lowest = len(seeds), 0
    while lowest < _BUCKETS:
        place = queue.heads[lowest]
        if place < 0:
            lowest += 1
            continue
        queue.heads[lowest], element, label = queue.following[place], queue.elements[place], queue.labels[place]
        if labels[element] >= 0:
            continue
        labels[element], errors[element], shape = label, queue.errors[place], load(shapes, label)
        for link in range(start[element], start[element + 1]):
            other = links[link]
            if labels[other] < 0:
                error = element_error(elements, shape, other, _POINTS)
                if not error >= errors[other]:
                    octaves = math.log2(min(error, 1.0) + TINY) if error >= 0 else 0.0
                    bucket = max(_BUCKETS - 1 + int(_BUCKETS_TO_AN_OCTAVE * octaves), 1)
                    _offer(queue, used, other, label, error, bucket)
                    errors[other], used, lowest = error, used + 1, min(lowest, bucket)


@lean_kernel
def _find_extremes(elements: Elements, shapes: Floats, labels: Ints, errors: Floats, best: Ints, worst: Ints) -> None:
    for element in range(len(labels)):
        label = labels[element]
        errors[element] = error = element_error(elements, load(shapes, label), element, _POINTS)
        if best[label] < 0 or error < errors[best[label]]:
            best[label] = element
        if (
            worst[label] < 0
            or error * elements.weights[element] > errors[worst[label]] * elements.weights[worst[label]]
        ):
            worst[label] = element
