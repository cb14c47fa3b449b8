"""A surface as samples in a sparse voxel grid. Examples and scans are described alike, so that they compare."""

import math
from typing import NamedTuple

import numpy as np
from scipy.sparse import coo_array, csr_array
from scipy.spatial import KDTree

from ...arrays import Floats, Ints
from ...compiled import formula, lean_kernel
from ...vectors import TINY, ZERO, ZERO_MATRIX, Vector, add_outer, along, dot, eigen, minus, row, set_row, times
from ..clusters import one_in_each_cell

CELL = 0.05  # metres
NOTHING = -1
_NEIGHBOURHOOD = 2.1  # in cells
_REACH = 3  # in cells: how far from a sample the grid knows of it
_GRAZING = 0.35  # a cosine: at a flatter angle, it is unsure which side was seen
_ROUND, _FLAT = 0.15, 0.5  # a neighbourhood's breadth less its depth, for its length: of a rod, and of a board's rim


class Shell(NamedTuple):
    points: Floats  # shuffled, so that the first few are an even sample
    normals: Floats
    sided: Floats  # from 0 to 1: how sure it is that a normal points out of the material
    flatness: Floats  # 0 on a rod or a lump, whose normal means nothing; 1 on a board
    nearest: Ints  # for each voxel, a sample or `NOTHING`
    corner: Vector
    cell: float


def sampled(points: Floats, cell: float) -> tuple[Floats, Ints]:
    """The mean of the points in each voxel, shuffled, and the sample of each point."""
    rows, places = one_in_each_cell(points, cell)
    places = np.random.default_rng(0).permutation(len(rows)).astype(np.int32)[places]
    return means_of(points, places), places


def means_of(vectors: Floats, places: Ints) -> Floats:
    return np.column_stack([np.bincount(places, column) for column in vectors.T]) / np.bincount(places)[:, None]


def links_of(samples: Floats, cell: float) -> csr_array:
    """Each sample's neighbours."""
    pairs = KDTree(samples, balanced_tree=False).query_pairs(_NEIGHBOURHOOD * cell, output_type="ndarray")
    ends = np.vstack([pairs, pairs[:, ::-1]]).astype(np.int32).T
    return coo_array((np.ones(ends.shape[1], bool), tuple(ends)), shape=(len(samples),) * 2).tocsr()


def shell_of(samples: Floats, links: csr_array, cell: float) -> Shell:
    """Its normals have either sign."""
    corner = samples.min(axis=0) - (_REACH + 0.5) * cell
    shape = ((samples.max(axis=0) - corner) / cell).astype(int) + _REACH + 2
    nearest = np.full(shape, NOTHING, np.int32)
    sided, flatness = np.zeros((2, len(samples)))
    shell = Shell(samples, np.empty_like(samples), sided, flatness, nearest, tuple(corner.tolist()), cell)
    _orient(shell, links.indptr, links.indices)
    _spread(shell, np.full(shape, (_REACH + 0.5) ** 2, np.float32))
    return shell


def face(shell: Shell, outwards: Floats) -> None:
    """Turns the normals towards the directions from which the samples were seen."""
    cosines = np.einsum("ij,ij->i", shell.normals, outwards)
    shell.normals[cosines < 0] *= -1
    shell.sided[:] = (np.abs(cosines) / _GRAZING).clip(0, 1) * shell.flatness


@formula
def nearest_to(shell: Shell, point: Vector) -> int:
    x, y, z = times(minus(point, shell.corner), 1 / shell.cell)
    columns, rows, layers = shell.nearest.shape
    if not (0 <= x < columns and 0 <= y < rows and 0 <= z < layers):
        return NOTHING
    return shell.nearest[int(x), int(y), int(z)]


@lean_kernel
def _orient(shell: Shell, starts: Ints, neighbours: Ints) -> None:
    for i in range(len(shell.points)):
        total, moments = ZERO, ZERO_MATRIX
        for link in range(starts[i], starts[i + 1]):
            offset = minus(row(shell.points, neighbours[link]), row(shell.points, i))
            total, moments = along(total, offset, 1.0), add_outer(moments, offset, 1.0)
        axes, spreads = eigen(add_outer(moments, total, -1 / (starts[i + 1] - starts[i] + 1)))
        breadth = (math.sqrt(spreads[1]) - math.sqrt(spreads[2])) / math.sqrt(spreads[0] + TINY)
        set_row(shell.normals, i, axes[2])
        shell.flatness[i] = min(max((breadth - _ROUND) / (_FLAT - _ROUND), 0.0), 1.0)


@lean_kernel
def _spread(shell: Shell, least: np.ndarray) -> None:
    for i in range(len(shell.points)):
        x, y, z = times(minus(row(shell.points, i), shell.corner), 1 / shell.cell)
        for a in range(int(x) - _REACH, int(x) + _REACH + 1):
            for b in range(int(y) - _REACH, int(y) + _REACH + 1):
                for c in range(int(z) - _REACH, int(z) + _REACH + 1):
                    offset = (a + 0.5 - x, b + 0.5 - y, c + 0.5 - z)
                    if dot(offset, offset) < least[a, b, c]:
                        least[a, b, c], shell.nearest[a, b, c] = dot(offset, offset), i
