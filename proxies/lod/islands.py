"""The nearest point of the source that can be reached without crossing a seam."""

import math

import numpy as np

from ...detectors.arrays import Floats, Ints
from ...detectors.compiled import lean_kernel
from ...detectors.meshes.topology import connected
from ...detectors.vectors import row, set_row
from ..simplification.fans import NONE
from .nearest import Tree, closest, corners_of
from .surface import Surface

_FRONT = 512  # triangles, at most, wait to be walked from


def islands(crossings: Ints) -> Ints:
    """A label for each triangle, given the triangle across each of its edges."""
    corners = np.flatnonzero(crossings != NONE)
    return connected(len(crossings) // 3, corners // 3, crossings[corners])


def land(source: Surface, crossings: Ints, level: Surface, starts: Ints) -> tuple[Ints, Floats]:
    """Walk from each triangle's start towards its corners. Gives a source triangle and shares for each corner.

    Unlike a search of the whole island, a walk keeps to its own side where an island meets itself, as on a tube.
    """
    triangles, targets = starts.repeat(3), level.points[level.triangles.ravel()]
    shares, visitors = np.empty_like(targets), np.full(len(source), NONE, np.int32)
    patience = int(4 + 4 * math.sqrt(len(source) / len(level)))
    front = np.empty(_FRONT, np.int32), np.empty(_FRONT)
    _walk(source.tree, crossings, targets, patience, visitors, *front, triangles, shares)
    return triangles, shares


@lean_kernel
def _walk(
    source: Tree,
    crossings: Ints,
    targets: Floats,
    patience: int,
    visitors: Ints,
    front: Ints,
    squares: Floats,
    triangles: Ints,
    shares: Floats,
) -> None:
    """Always go on from the nearest triangle of the front, until `patience` steps have brought nothing nearer."""
    for corner in range(len(targets)):
        target, current = row(targets, corner), triangles[corner]
        best, least = closest(corners_of(source, current), target)
        visitors[current], count, left = corner, 0, patience
        while left and least > 1e-20:
            for side in range(3):
                beyond = crossings[3 * current + side]
                if beyond != NONE and visitors[beyond] != corner:
                    found, square = closest(corners_of(source, beyond), target)
                    count = min(count, len(front) - 1)
                    visitors[beyond], front[count], squares[count], count = corner, beyond, square, count + 1
                    if square < least:
                        triangles[corner], best, least, left = beyond, found, square, patience
            if not count:
                break
            pick, count, left = 0, count - 1, left - 1
            for index in range(count + 1):
                pick = index if squares[index] <= squares[pick] else pick
            current, front[pick], squares[pick] = front[pick], front[count], squares[count]
        set_row(shares, corner, best)
