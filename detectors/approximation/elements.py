"""A surface as a graph of weighted elements: the faces of a mesh, the cells of a cloud, or whole primitives."""

import math
from typing import NamedTuple

import numpy as np

from ..arrays import Flags, Floats, Ints
from ..meshes.topology import connected, numbered

NOISE_LIMIT = 3.0  # a shape explains elements whose mean error is at most this many variances of their noise
_GRID_SHIFTS = (0.0, 1 / 3, 2 / 3)  # two close points share a box in at least one of these grids, nearly always


class Elements(NamedTuple):
    points: Floats  # that a shape must pass through
    normals: Floats  # at those points; their sign does not count
    start: Ints  # an element's points are start[element]:start[element + 1]
    weights: Floats
    noise: Floats  # the scatter expected of an element's points
    levers: Floats  # a wrong normal costs as much as the distance that it makes at the end of this length
    pairs: Ints  # (m, 2): elements that touch
    smooth: Flags  # for each pair: whether they meet without a crease

    def components(self, pairs: Ints) -> Ints:
        """The label of each element's piece of the graph that has these pairs."""
        return numbered(connected(len(self.weights), *pairs.T))

    def centers(self) -> Floats:
        return np.add.reduceat(self.points, self.start[:-1]) / np.diff(self.start)[:, None]


def levers_for(noise: Floats, facet_angle: float) -> Floats:
    """The levers at which a shape no longer explains facets that meet at this angle, in degrees."""
    return noise * math.sqrt(NOISE_LIMIT) / math.sin(0.75 * math.radians(max(facet_angle, 1.0)))


def sums_by_label(labels: Ints, values: Floats, count: int) -> Floats:
    return np.asarray(np.bincount(labels, values, count), np.float64)


def distinct_pairs(pairs: Ints) -> Ints:
    """Each pair of different items once, with the lower first."""
    first, second = pairs.T.astype(np.int64)
    keys = np.sort((np.minimum(first, second) << 32 | np.maximum(first, second))[first != second])
    keys = keys[np.diff(keys, prepend=-1) > 0]
    return np.column_stack([keys >> 32, keys & 0xFFFFFFFF]).astype(np.int32)


def close_pairs(points: Floats, groups: Ints, width: float) -> Ints:
    """Pairs of points from different groups that share a box of this width."""
    scaled, found = (points - points.min(axis=0)) / width, []
    for shift in _GRID_SHIFTS:
        keys = (scaled + shift).astype(np.int64) @ (1, 1 << 21, 1 << 42)
        order = np.argsort(keys, kind="stable")
        meeting = (np.diff(keys[order]) == 0) & (np.diff(groups[order]) != 0)
        found.append(np.column_stack([order[:-1][meeting], order[1:][meeting]]))
    return np.concatenate(found).astype(np.int32)


def bridged(elements: Elements, most: int) -> Elements:
    """The graph in at most so many pieces, with the nearer ones joined first."""
    pairs, width = elements.pairs, float(np.ptp(elements.points)) / 256 or 1.0
    while (pieces := elements.components(pairs)).max() >= most:
        owners = np.repeat(np.arange(len(pieces), dtype=np.int32), np.diff(elements.start))
        bridges = owners[close_pairs(elements.points, pieces[owners], width)]
        pairs, width = np.concatenate([pairs, distinct_pairs(bridges)]), 2 * width
    return elements._replace(pairs=pairs, smooth=np.append(elements.smooth, np.zeros(len(pairs), bool))[: len(pairs)])
