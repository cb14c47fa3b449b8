"""Which vertices are the same, which faces meet, and which way they face."""

import numpy as np

from ..arrays import Flags, Floats, Ints
from ..compiled import lean_kernel
from ..connectivity import root_of
from ..vectors import dot, row, squared_distance

_SWEEP = np.array([0.5377, 0.3188, 0.7805])  # a unit direction that no modelled face is square to
_MOST_ON_AN_EDGE = 16


def connected(count: int, first: Ints, second: Ints) -> Ints:
    """For each of `count` items, the lowest one that the pairs (first, second) lead to."""
    roots = np.arange(count, dtype=np.int32)
    _unite(roots, first.astype(np.int32), second.astype(np.int32))
    return roots


@lean_kernel
def _unite(parents: Ints, first: Ints, second: Ints) -> None:
    for i in range(len(first)):
        a, b = root_of(parents, first[i]), root_of(parents, second[i])
        parents[max(a, b)] = min(a, b)
    for i in range(len(parents)):
        parents[i] = parents[parents[i]]


def weld(points: Floats, reach: float) -> Ints:
    """For each point, the lowest one of those that steps of at most `reach` lead to."""
    heights = points @ _SWEEP
    order = np.argsort(heights).astype(np.int32)
    earlier = np.arange(len(points), dtype=np.int32)
    _find_earlier(points.take(order, axis=0), heights[order], reach, earlier)
    return connected(len(points), order, order[earlier])


@lean_kernel
def _find_earlier(points: Floats, heights: Floats, reach: float, earlier: Ints) -> None:
    for i in range(len(points)):
        j = i - 1
        while j >= 0 and heights[i] - heights[j] <= reach and earlier[i] == i:
            if squared_distance(row(points, i), row(points, j)) <= reach * reach:
                earlier[i] = j
            j -= 1


def first_copies(faces: Ints, vertex_count: int) -> Ints:
    """For each face, the first one that has the same vertices."""
    a, b, c = faces.T.astype(np.uint64)
    low, high, base = np.minimum(np.minimum(a, b), c), np.maximum(np.maximum(a, b), c), np.uint64(vertex_count | 1)
    keys = (low * base + high) * base + (a + b + c - low - high)
    if np.diff(np.sort(keys)).all():
        return np.arange(len(faces), dtype=np.int32)
    _, firsts, inverse = np.unique(keys, return_index=True, return_inverse=True)
    return firsts[inverse].astype(np.int32)


def edge_ends(faces: Ints) -> tuple[Ints, Ints]:
    """Where each edge starts and ends. Edge 3 f + k runs from corner k of face f to the next."""
    return faces.ravel(), faces[:, (1, 2, 0)].ravel()


def twin_edges(faces: Ints, normals: Floats) -> Ints:
    """For each edge, the same one in the face across it, or -1."""
    starts, ends = edge_ends(faces)
    keys = np.minimum(starts, ends).astype(np.int64) << 32 | np.maximum(starts, ends)
    order, twins = np.argsort(keys, kind="stable").astype(np.int32), np.full(len(keys), -1, np.int32)
    _pair(keys[order], order, starts, normals, twins)
    return twins


@lean_kernel
def _pair(keys: np.ndarray, edges: Ints, starts: Ints, normals: Floats, twins: Ints) -> None:
    """Where more than two faces share an edge, those that are wound alike pair off, the flattest first."""
    start = 0
    while start < len(keys):
        stop = start + 1
        while stop < min(len(keys), start + _MOST_ON_AN_EDGE) and keys[stop] == keys[start]:
            stop += 1
        for _ in range((stop - start) // 2):
            one, other, flattest = edges[start], edges[start + 1], -2.0
            for i in range(start, stop if stop - start > 2 else start):
                for j in range(start, i):
                    a, b = edges[i], edges[j]
                    flatness = dot(row(normals, a // 3), row(normals, b // 3))
                    if twins[a] < 0 and twins[b] < 0 and starts[a] != starts[b] and flatness > flattest:
                        one, other, flattest = a, b, flatness
            if stop - start == 2 or flattest > -2:
                twins[one], twins[other] = other, one
        start = stop


def inside_out(faces: Ints, twins: Ints, centers: Floats, normals: Floats, areas: Floats) -> Flags:
    """The faces to turn over, so that each shell is wound one way: outwards if it is closed, else as most of it is.

    A closed shell that faces wholly inwards stays so if it holds another or lies in one, as rooms and cavities do.
    """
    shells, against = _shells(faces, twins)
    signed_areas = np.where(against, -areas, areas)
    volumes = np.bincount(shells, signed_areas * np.einsum("ij,ij->i", centers, normals))
    closed = np.bincount(shells[np.flatnonzero(twins < 0) // 3], minlength=len(volumes)) == 0
    reverse = np.where(closed, volumes, np.bincount(shells, signed_areas)) < 0
    inward = np.flatnonzero(reverse & (np.bincount(shells, against) == 0))
    if len(inward):
        reverse[inward] = ~_nested(shells, centers, inward)
    return against != reverse[shells]


def _shells(faces: Ints, twins: Ints) -> tuple[Ints, Flags]:
    """Each face's shell, and whether it is wound against that shell's first face. Face f has sides 2 f and 2 f + 1."""
    edges = np.flatnonzero(twins > np.arange(len(twins))).astype(np.int32)
    across, starts = twins[edges], faces.ravel()
    own, other = edges // 3 * 2, across // 3 * 2 + (starts[edges] == starts[across])
    roots = connected(2 * len(faces), np.concatenate([own, own ^ 1]), np.concatenate([other, other ^ 1]))[::2]
    return numbered(roots // 2), roots % 2 == 1


def numbered(roots: Ints) -> Ints:
    """The answer of `connected`, as numbers from 0 without gaps."""
    return (np.cumsum(roots == np.arange(len(roots)), dtype=np.int32) - 1)[roots]


def _nested(shells: Ints, centers: Floats, asked: np.ndarray) -> Flags:
    """Whether each of these shells' boxes lies in another's, or holds one."""
    bounds = np.full((6, shells.max() + 1), -np.inf)
    for side, values in zip(bounds, (*centers.T, *-centers.T), strict=True):
        np.maximum.at(side, shells, values)
    return np.array([(np.abs(np.sign(bounds - bounds[:, [shell]]).sum(axis=0)) == 6).any() for shell in asked])
