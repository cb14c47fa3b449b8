"""Which faces a plane crosses, in which order and about where: the cut through the solid's mesh."""

from itertools import groupby
from typing import NamedTuple

import numpy as np

from ....detectors.arrays import Floats
from ..solid import Solid


class Run(NamedTuple):
    """One passage across a face."""

    face: int
    points: Floats


def slices(solid: Solid, heights: Floats) -> list[list[Run]]:
    """The chains along which the vertices' heights are zero. Seen from above, the material is to their left."""
    above = heights[solid.triangles] > 0
    crossed = np.flatnonzero(above.any(axis=1) & ~above.all(axis=1))
    corners, above = solid.triangles[crossed], above[crossed]
    # Each triangle is entered by its falling side and left by its rising one. A side is (high, low).
    following, next_above = np.roll(corners, -1, axis=1), np.roll(above, -1, axis=1)
    falls, rises = above & ~next_above, ~above & next_above
    entries = np.column_stack([corners[falls], following[falls]])
    exits = np.column_stack([following[rises], corners[rises]])
    starts, ends = (_crossings(solid.vertices, heights, sides) for sides in (entries, exits))
    faces = solid.face_of[solid.polygon_of[crossed]].tolist()
    return [
        [Run(face, np.vstack([starts[own[0]], ends[own]])) for face, own in _by_face(chain, faces, closed)]
        for chain, closed in _chains(list(map(tuple, entries.tolist())), list(map(tuple, exits.tolist())))
    ]


def _crossings(vertices: Floats, heights: Floats, sides: np.ndarray) -> Floats:
    high, low = sides.T
    shares = heights[high] / (heights[high] - heights[low])
    return vertices[high] + shares[:, None] * (vertices[low] - vertices[high])


def _chains(entries: list[tuple[int, int]], exits: list[tuple[int, int]]) -> list[tuple[list[int], bool]]:
    """Triangles that follow each other, and whether they come round."""
    waiting: dict[tuple[int, int], list[int]] = {}
    for triangle, side in enumerate(entries):
        waiting.setdefault(side, []).append(triangle)
    chains, left = [], set(exits)
    for first in sorted(entries, key=left.__contains__):  # open chains come first, to be walked from their starts
        chain, side = [], first
        while waiting.get(side):
            chain.append(waiting[side].pop())
            side = exits[chain[-1]]
        if chain:
            chains.append((chain, side == first))
    return chains


def _by_face(chain: list[int], faces: list[int], closed: bool) -> list[tuple[int, list[int]]]:
    runs = [(face, list(own)) for face, own in groupby(chain, faces.__getitem__)]
    if closed and len(runs) > 1 and runs[0][0] == runs[-1][0]:
        runs[0][1][:0] = runs.pop()[1]
    return runs
