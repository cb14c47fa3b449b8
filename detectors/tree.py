"""A k-d tree that halves boxes. Its leaves are the cells, and any point finds its cell by walking down it."""

import math
from typing import NamedTuple

import numpy as np
from numba import prange

from .arrays import Floats, Ints, signed, unsigned
from .compiled import formula, lean_kernel, parallel_kernel
from .solvers import table
from .vectors import row, set_row, squared_distance

_SIDE_PROBES = 48  # a large node's box is judged from this many points
_DEEPEST = 256


class Tree(NamedTuple):
    """Node 0 is the root. A leaf is its own child, with an infinite cut, so that a walk comes to rest on it."""

    child: Ints  # the side below the cut; the other side is the next node
    axis: Ints
    cut: Floats
    parent: Ints
    start: Ints  # a node's points are start:stop
    stop: Ints
    width: Floats  # the longest side of their box
    place: Ints  # after `prune`: a leaf's number, or -1


def build(points: Floats, sources: Ints, leaf_size: int) -> Tree:
    """Reorder the `points` and their `sources` in place, so that each node's are together."""
    room = 2 * len(points) + 1
    child, axis, parent, start, stop, place = np.empty((6, room), np.int32)
    tree = Tree(child, axis, np.empty(room), parent, start, stop, np.empty(room), place)
    count = _split_all(tree, points, sources, leaf_size, np.empty(room, np.int32))
    return Tree._make(column[:count].copy() for column in tree)


@formula
def _longest_side(points: Floats, start: int, stop: int) -> tuple[int, float, float]:
    low = high = row(points, start)
    for i in range(start, stop, (stop - start) // _SIDE_PROBES + 1):
        x, y, z = row(points, i)
        low, high = (
            (min(low[0], x), min(low[1], y), min(low[2], z)),
            (max(high[0], x), max(high[1], y), max(high[2], z)),
        )
    axis = 0
    for other in range(1, 3):
        if high[other] - low[other] > 1.0001 * (high[axis] - low[axis]):  # rounding must not break a tie
            axis = other
    return axis, low[axis], high[axis]


@formula
def _clear_cut(points: Floats, start: int, stop: int, axis: int, low: float, high: float) -> float:
    """Near the middle, unless a surface lies there: a cut along it would part its noise into two sheets."""
    cut = low + 0.4987 * (high - low)  # off centre, so that it misses the middle row of a grid
    close = probes = 0
    for i in range(start, stop, (stop - start) // _SIDE_PROBES + 1):
        close, probes = close + (abs(points[i, axis] - cut) < 0.06 * (high - low)), probes + 1
    return cut if 5 * close < 2 * probes else low + 0.3491 * (high - low)


@formula
def _partition(points: Floats, sources: Ints, start: int, stop: int, axis: int, cut: float) -> int:
    """Swaps every point, since a branch on its side would be mispredicted half of the time."""
    middle = unsigned(start)
    for i in range(unsigned(start), unsigned(stop)):
        below = points[i, unsigned(axis)] <= cut
        point, source = row(points, i), sources[i]
        set_row(points, i, row(points, middle))
        set_row(points, middle, point)
        sources[i], sources[middle] = sources[middle], source
        middle += unsigned(below)
    return signed(middle)


@lean_kernel
def _split_all(tree: Tree, points: Floats, sources: Ints, leaf_size: int, stack: Ints) -> int:
    tree.parent[0], tree.start[0], tree.stop[0], stack[0] = 0, 0, len(points), 0
    count = waiting = 1
    while waiting:
        waiting -= 1
        node = stack[waiting]
        start, stop = tree.start[node], tree.stop[node]
        axis, low, high = _longest_side(points, start, stop)
        tree.child[node], tree.axis[node], tree.cut[node], tree.width[node] = node, axis, math.inf, high - low
        if stop - start <= leaf_size:
            continue
        cut = _clear_cut(points, start, stop, axis, low, high)
        middle = _partition(points, sources, start, stop, axis, cut)
        if start < middle < stop:
            tree.child[node], tree.cut[node] = count, cut
            tree.parent[count] = tree.parent[count + 1] = node
            tree.start[count], tree.stop[count], tree.start[count + 1], tree.stop[count + 1] = (
                start,
                middle,
                middle,
                stop,
            )
            stack[waiting], stack[waiting + 1] = count + 1, count
            count, waiting = count + 2, waiting + 2
    return count


def leaves_where(tree: Tree, small: np.ndarray) -> Ints:
    """The highest nodes that are `small` or leaves, in the order of their points."""
    ends = small | (tree.child == np.arange(len(small)))
    nodes = np.flatnonzero(ends)
    nodes = nodes[np.argsort(tree.start[nodes], kind="stable")]  # an ancestor comes before its first descendants
    covered = np.maximum.accumulate(tree.stop[nodes])
    return nodes[np.append(True, tree.start[nodes[1:]] >= covered[:-1])].astype(np.int32)


def prune(tree: Tree, leaves: Ints) -> None:
    """Make these nodes the leaves, and number them."""
    tree.child[leaves], tree.cut[leaves] = leaves, np.inf
    tree.place[:] = -1
    tree.place[leaves] = np.arange(len(leaves))


@parallel_kernel
def nearest_leaves(tree: Tree, centers: Floats, nearest: Ints, squares: Floats) -> None:
    """Fill each leaf's row with the leaves whose centres are nearest to its own, and their squared distances."""
    chunks = len(centers) // 256 + 1
    for chunk in prange(chunks):
        _search(tree, centers, nearest, squares, signed(chunk) * 256, table(_DEEPEST, 2))


@lean_kernel
def _search(tree: Tree, centers: Floats, nearest: Ints, squares: Floats, first: int, stack: Floats) -> None:
    last = nearest.shape[1] - 1
    for leaf in range(first, min(first + 256, len(centers))):
        center = row(centers, leaf)
        stack[0, 0], stack[0, 1], waiting = 0, 0.0, 1
        while waiting:
            waiting -= 1
            node, bound = int(stack[waiting, 0]), stack[waiting, 1]
            if bound >= squares[leaf, last]:
                continue
            while tree.place[node] < 0:
                beyond = centers[leaf, tree.axis[node]] - tree.cut[node]
                stack[waiting, 0], stack[waiting, 1] = tree.child[node] + (beyond <= 0), max(bound, beyond * beyond)
                waiting += waiting < _DEEPEST - 1 and beyond * beyond < squares[leaf, last]
                node = tree.child[node] + (beyond > 0)
            other = tree.place[node]
            square = squared_distance(center, row(centers, other))
            if other != leaf and square < squares[leaf, last]:
                for slot in range(last + 1):  # a fixed run of swaps, with no branch to mispredict
                    closer, held, held_square = square < squares[leaf, slot], nearest[leaf, slot], squares[leaf, slot]
                    nearest[leaf, slot], other = (other, held) if closer else (held, other)
                    squares[leaf, slot], square = min(square, held_square), max(square, held_square)


@lean_kernel
def descend(tree: Tree, points: Floats, nodes: Ints) -> None:
    """Walk a few points from `nodes` down to their leaves, in step, so that their memory reads overlap."""
    moving = True
    while moving:
        moving = False
        for i in range(len(points)):
            node = unsigned(nodes[i])
            nodes[i] = tree.child[node] + (points[i, unsigned(tree.axis[node])] > tree.cut[node])
            moving |= nodes[i] != node
