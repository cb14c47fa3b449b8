"""The prepared cloud that every method works on: points in cells, with links, normals, noise and spacing."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numba import prange

from . import noise as noises
from . import tree as trees
from .arrays import Floats, Ints
from .compiled import formula, kernel, parallel_kernel, lean_kernel
from .rounding import rounding_noise
from .samples import spread_index
from .vectors import (
    TINY,
    ZERO,
    ZERO_MATRIX,
    Vector,
    add_outer,
    along,
    dot,
    eigen,
    minus,
    row,
    set_row,
    squared_distance,
    times,
)
from .working import Placement, place, to_working

CELL_POINTS, SMALL_CLOUD_CELL_POINTS, SMALL_CLOUD = 26, 12, 40_000
MOST_CELL_POINTS = 40  # a cell that noise keeps wide is thinned to this
CELL_WIDTH = 9.0  # in sigmas: narrower cells would be blobs, with no normal
LINKS = 12
LEAST_NOISE = 0.003  # of the spacing: even exact points need a band wide enough for a first fit
_CHUNK = 256


class Cloud(NamedTuple):
    """In working coordinates. All but the first two arrays have a row for each cell."""

    points: Floats
    cell_of: Ints
    start: Ints  # a cell's points are start[cell]:start[cell + 1]
    links: Ints  # the nearest cells that it touches, nearest first, then -1
    centers: Floats
    normals: Floats  # unoriented
    roughness: Floats  # the scatter about the plane of that normal
    noise: Floats  # the scatter expected about a true surface
    rounding: Floats  # the part of it that rounded coordinates cause
    spacing: Floats
    gap: Floats  # the widest gap that sampling alone would leave, such as between scan lines
    reach: Floats  # no point farther from the centre belongs to the cell's surface


@dataclass
class Prepared:
    """A cloud, and the way between it and the input."""

    cloud: Cloud
    placement: Placement
    sources: Ints  # the input row of each working point
    tree: trees.Tree
    cell_of_node: Ints


def prepare(points: Floats, rows: Ints, viewpoint: Floats | None) -> Prepared:
    """Cut these distinct rows of the input into cells, and measure each."""
    placement, working = place(points, rows)
    leaf_size = SMALL_CLOUD_CELL_POINTS if len(rows) < SMALL_CLOUD else CELL_POINTS
    tree = trees.build(working, rows, leaf_size)
    probes = noises.probe(tree, working)
    scanner = np.array(to_working(placement, tuple(viewpoint) if viewpoint is not None else ZERO))
    rounding = rounding_noise(points[rows[:: len(rows) // 400 + 1]], working, placement, probes, scanner)
    noises.widen_terraces(tree, working, probes)
    node_noise, node_floor = noises.by_node(tree, probes, rounding)
    small = (tree.width <= CELL_WIDTH * node_noise) & (tree.stop - tree.start <= noises.BLOCK_POINTS)
    leaves = trees.leaves_where(tree, small)
    cell_of_node = trees.prune(tree, leaves)

    counts = np.minimum(tree.stop[leaves] - tree.start[leaves], MOST_CELL_POINTS)
    cloud = _unmeasured(counts)
    sources = np.empty(len(cloud.points), np.int32)
    _fill_cells(cloud, sources, working, rows, tree.start[leaves], tree.stop[leaves])
    _link(cloud, tree, cell_of_node)
    _measure_cells(cloud)
    cloud.gap[:] = smoothed(cloud, cloud.gap)
    cloud.rounding[:] = node_floor[leaves]
    cloud.noise[:] = smoothed(cloud, np.maximum(node_noise[leaves], LEAST_NOISE * cloud.spacing))
    return Prepared(cloud, placement, sources, tree, cell_of_node)


def smoothed(cloud: Cloud, values: Floats) -> Floats:
    """The geometric mean of a positive value over each cell and its links."""
    logs = np.append(np.log(values), 0.0)
    return np.exp((logs[:-1] + logs[cloud.links].sum(axis=1)) / (1 + (cloud.links >= 0).sum(axis=1)))


def _unmeasured(counts: Ints) -> Cloud:
    cells = np.arange(len(counts), dtype=np.int32)
    start = np.append(0, np.cumsum(counts)).astype(np.int32)
    links = np.full((len(cells), LINKS), -1, np.int32)
    centers, normals = np.empty((2, len(cells), 3))
    return Cloud(np.empty((start[-1], 3)), np.repeat(cells, counts), start, links, centers, normals, *np.empty((6, len(cells))))


@lean_kernel
def _fill_cells(cloud: Cloud, sources: Ints, working: Floats, rows: Ints, start: Ints, stop: Ints) -> None:
    for cell in range(len(start)):
        first, count = cloud.start[cell], cloud.start[cell + 1] - cloud.start[cell]
        total = stop[cell] - start[cell]
        for i in range(count):
            taken = start[cell] + (i if count == total else spread_index(i, count, total))
            set_row(cloud.points, first + i, row(working, taken))
            sources[first + i] = rows[taken]
        set_row(cloud.centers, cell, _core(cloud.points, first, first + count))


@formula
def _core(points: Floats, start: int, stop: int) -> Vector:
    """The centroid of a cell, without the strays that share its box."""
    center, limit = row(points, start), math.inf
    for _ in range(3):
        total, squares, count = ZERO, 0.0, TINY
        for i in range(start, stop):
            offset = minus(row(points, i), center)
            inside = 1.0 if dot(offset, offset) <= limit else 0.0
            total, squares, count = along(total, offset, inside), squares + inside * dot(offset, offset), count + inside
        shift = times(total, 1 / count)
        center, limit = along(center, shift, 1.0), 3 * (squares / count - dot(shift, shift))
    return center


def _link(cloud: Cloud, tree: trees.Tree, cell_of_node: Ints) -> None:
    """A sparse cell far from a dense surface is not linked to it, though nothing else is nearer."""
    squares = np.full(cloud.links.shape, np.inf)
    trees.nearest_leaves(tree, cell_of_node, cloud.centers, cloud.links, squares)
    farthest = squares[:, min(LINKS, max(len(squares) - 1, 1)) - 1]
    apart = squares > 4 * farthest[cloud.links]
    order = np.flatnonzero(apart.any(axis=1))
    kept = np.where(apart[order], -1, cloud.links[order])
    cloud.links[order] = np.take_along_axis(kept, np.argsort(kept < 0, axis=1, kind="stable"), axis=1)
    cloud.reach[:] = np.sqrt(np.minimum(farthest, 16.0))


@parallel_kernel
def _measure_cells(cloud: Cloud) -> None:
    for chunk in prange(len(cloud.centers) // _CHUNK + 1):
        _measure_chunk(cloud, np.int64(chunk) * _CHUNK)


@lean_kernel
def _measure_chunk(cloud: Cloud, first: int) -> None:
    for cell in range(first, min(first + _CHUNK, len(cloud.centers))):
        radius, links = 0.62 * cloud.reach[cell], 7
        while True:
            normal, variances, mass = _patch(cloud, cell, radius, links)
            if links == LINKS or (variances[1] > 0.2 * variances[0] and mass > 4):
                break
            radius, links = 1.5 * cloud.reach[cell], LINKS  # one scan line has no normal: take in the next
        spacing = radius * math.sqrt(math.pi / 3 / mass)
        set_row(cloud.normals, cell, normal)
        cloud.roughness[cell], cloud.spacing[cell] = math.sqrt(variances[2]), spacing
        # The closer points are along a scan line, or by chance, the farther apart they are the other way.
        across = spacing * spacing / _nearest_distance(cloud.points, cloud.start[cell], cloud.start[cell + 1])
        cloud.gap[cell] = max(1.9 * spacing, min(2.1 * across, 1.5 * cloud.reach[cell]))


@formula
def _patch(cloud: Cloud, cell: int, radius: float, links: int) -> tuple[Vector, Vector, float]:
    """The normal, the principal variances and the total weight of the points round a cell's centre."""
    center = row(cloud.centers, cell)
    total, scatter, mass = ZERO, ZERO_MATRIX, 1e-3
    for slot in range(-1, links):
        other = near(cloud, cell, slot)
        if other < 0:
            break
        for i in span(cloud, other):
            offset = minus(row(cloud.points, i), center)
            weight = max(0.0, 1 - dot(offset, offset) / (radius * radius)) ** 2
            total, scatter, mass = along(total, offset, weight), add_outer(scatter, offset, weight), mass + weight
    frame, variances = eigen(add_outer(scatter, total, -1 / mass))
    return frame[2], times(variances, 1 / mass), mass


@formula
def _nearest_distance(points: Floats, start: int, stop: int) -> float:
    """The mean distance from a few of a cell's points to their nearest in it."""
    total, probes = 0.0, min(stop - start, 6)
    for i in range(start, start + probes):
        least = math.inf
        for j in range(start, stop):
            least = min(least, squared_distance(row(points, i), row(points, j)) if i != j else math.inf)
        total += math.sqrt(least)
    return total / probes


@formula
def near(cloud: Cloud, cell: int, slot: int) -> int:
    """Slot -1 is the cell itself, and the others are its links."""
    return cell if slot < 0 else cloud.links[cell, slot]


@formula
def span(cloud: Cloud, cell: int) -> range:
    """A cell's points. Unsigned indices spare numba its test for negative ones."""
    return range(np.uint64(cloud.start[cell]), np.uint64(cloud.start[cell + 1]))
