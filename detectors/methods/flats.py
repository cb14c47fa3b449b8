"""Nearly coplanar clusters of points: the nodes at which an octree stops dividing."""

from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Ints
from ..cloud import Cloud
from ..compiled import lean_kernel
from ..seeds import FEWEST_POINTS
from ..vectors import ZERO_MATRIX, add_outer, along, dot, eigen, minus, row, set_row

_LEVELS = 12
_THICKEST = 1.3  # in sigmas
_NARROWEST = 3.0  # in sigmas: anything narrower is a line or a blob, and has no normal


class Flats(NamedTuple):
    """One row for each cluster."""

    center: Floats
    normal: Floats
    spread: Floats  # standard deviations along its principal directions, widest first
    mass: Floats  # how many points it has
    noise: Floats
    seed: Ints  # the point nearest to its centre


def flat_clusters(cloud: Cloud, points: Ints, scatter: float) -> Flats:
    """Cut each node in eight about its centroid, until it is flat or has too few points."""
    nodes, count, found = np.zeros(len(points), np.int32), 1, []
    for _ in range(_LEVELS):
        level = Flats._make([*np.zeros((3, count, 3)), *np.zeros((2, count)), np.full(count, -1, np.int32)])
        _find_centers(cloud, points, nodes, level)
        _find_spreads(cloud, points, nodes, level, np.zeros((3 * count, 3)))
        sigma = scatter * level.noise
        flat = (level.spread[:, 2] <= _THICKEST * sigma) & (level.spread[:, 1] >= _NARROWEST * sigma)
        found.append([column[flat & (level.mass >= FEWEST_POINTS)] for column in level])
        divided = ~flat & (level.mass >= 2 * FEWEST_POINTS)
        if not divided.any():
            break
        inside = divided[nodes]
        points, nodes = points[inside], nodes[inside]
        _descend(cloud, points, nodes, level, (8 * (np.cumsum(divided) - 1)).astype(np.int32))
        count = 8 * np.count_nonzero(divided)
    return Flats(*map(np.concatenate, zip(*found, strict=True)))


@lean_kernel
def _find_centers(cloud: Cloud, points: Ints, nodes: Ints, level: Flats) -> None:
    for i in range(len(points)):
        node = nodes[i]
        level.mass[node] += 1
        center, share = row(level.center, node), 1 / level.mass[node]
        set_row(level.center, node, along(center, minus(row(cloud.points, points[i]), center), share))
        level.noise[node] += (cloud.noise[cloud.cell_of[points[i]]] - level.noise[node]) * share


@lean_kernel
def _find_spreads(cloud: Cloud, points: Ints, nodes: Ints, level: Flats, scatters: Floats) -> None:
    """`scatters` has three rows of zeros for each node."""
    for i in range(len(points)):
        node, center = nodes[i], row(level.center, nodes[i])
        offset = minus(row(cloud.points, points[i]), center)
        outer = add_outer(ZERO_MATRIX, offset, 1.0)
        for axis in range(3):
            set_row(scatters, 3 * node + axis, along(row(scatters, 3 * node + axis), outer[axis], 1 / level.mass[node]))
        nearest = minus(row(cloud.points, level.seed[node]), center)
        if level.seed[node] < 0 or dot(offset, offset) < dot(nearest, nearest):
            level.seed[node] = points[i]
    for node in range(len(level.mass)):
        frame, variances = eigen((row(scatters, 3 * node), row(scatters, 3 * node + 1), row(scatters, 3 * node + 2)))
        set_row(level.normal, node, frame[2])
        set_row(level.spread, node, (variances[0] ** 0.5, variances[1] ** 0.5, variances[2] ** 0.5))


@lean_kernel
def _descend(cloud: Cloud, points: Ints, nodes: Ints, level: Flats, first_child: Ints) -> None:
    for i in range(len(points)):
        x, y, z = minus(row(cloud.points, points[i]), row(level.center, nodes[i]))
        nodes[i] = first_child[nodes[i]] + 4 * (x > 0) + 2 * (y > 0) + (z > 0)
