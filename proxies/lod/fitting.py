"""Move all vertices so that the mean distance, both ways, is least.

Each round matches samples of either mesh with the other, and takes one reweighted point-to-plane step.
"""

import math
from dataclasses import replace

import numpy as np

from ...detectors.arrays import Flags, Floats, Ints
from ...detectors.compiled import formula, lean_kernel
from ...detectors.vectors import (
    ZERO,
    ZERO_MATRIX,
    Vector,
    along,
    apply,
    dot,
    minus,
    row,
    set_row,
    squared_distance,
    unit,
)
from ..simplification.fans import NONE, Fans, next_corner, others
from .measuring import typical_error
from .nearest import Tree, corners_of, doubled_area, match, point_at
from .placing import outward, solved
from .surface import Surface
from .tuning import T

_SWEEPS = 8


def fitted(source: Surface, level: Surface, rounds: int) -> Surface:
    typical = typical_error(source, level)
    for draw in range(rounds):
        level = _stepped(source, level, len(level) + draw + 1, typical)
    return level


def _stepped(source: Surface, level: Surface, draw: int, typical: float) -> Surface:
    count = max(T["fper"] * len(level), T["least"])
    fans, bias = level.fans(), (T["fbias"] * typical) ** 2
    blocks, pulls = np.zeros((len(level), 9, 9)), np.zeros((len(level), 9))
    softness, knee = T["soft"] * typical, max(T["knee"] * typical, T["kneemin"])
    samples = source.samples(count, draw)
    found = match(level.tree, samples.points, samples.normals, bias)
    weights = samples.weights * (1 / (found.distances + softness) + 2 / knee)
    _add_pairs(level.tree, found.triangles, found.shares, samples.points, samples.normals, weights, blocks, pulls)
    samples = level.samples(int(count * T["back"]), draw)
    found = match(source.tree, samples.points, samples.normals, bias)
    targets = source.at(found.triangles, found.shares)
    weights = samples.weights * (1 / (found.distances + softness) + 2 / knee)
    _add_pairs(level.tree, samples.triangles, samples.shares, targets, samples.normals, weights, blocks, pulls)
    _hold_seams(fans, level.seams, T["fseam"] / typical, blocks)
    _relax(fans, level.points, blocks, pulls, T["damp"], T["over"])
    return replace(level, points=fans.points)


@formula
def _add_row(triangle: int, shares: Vector, direction: Vector, weight: float, blocks: Floats) -> None:
    for i in range(9):
        factor = weight * shares[i // 3] * direction[i % 3]
        for j in range(3):
            for axis in range(3):
                blocks[triangle, i, 3 * j + axis] += factor * shares[j] * direction[axis]


@lean_kernel
def _add_pairs(
    level: Tree,
    triangles: Ints,
    shares: Floats,
    targets: Floats,
    normals: Floats,
    weights: Floats,
    blocks: Floats,
    pulls: Floats,
) -> None:
    """Add to each triangle's normal equations the points of it that should reach their targets."""
    for pair in range(len(triangles)):
        triangle = triangles[pair]
        offset = minus(row(targets, pair), point_at(corners_of(level, triangle), row(shares, pair)))
        _add_row(triangle, row(shares, pair), unit(along(offset, row(normals, pair), 1e-9)), weights[pair], blocks)
        for i in range(9):
            pulls[triangle, i] += weights[pair] * shares[pair, i // 3] * offset[i % 3]


@lean_kernel
def _hold_seams(fans: Fans, seams: Flags, weight: float, blocks: Floats) -> None:
    """A seam may slide along itself or rise from the surface, but resists moving across it."""
    for corner in range(len(seams)):
        if seams[corner]:
            start, (end, apex) = fans.vertex[corner], others(fans, corner)
            firmness = weight * squared_distance(row(fans.points, start), row(fans.points, end))
            for index in (corner % 3, next_corner(corner) % 3):
                shares = (1.0 * (index == 0), 1.0 * (index == 1), 1.0 * (index == 2))
                _add_row(corner // 3, shares, outward(fans, start, end, apex), firmness, blocks)


@formula
def _part(blocks: Floats, triangle: int, line: int, corner: int) -> Vector:
    return (
        blocks[triangle, line, 3 * corner],
        blocks[triangle, line, 3 * corner + 1],
        blocks[triangle, line, 3 * corner + 2],
    )


@formula
def _turns_over(fans: Fans, start: Floats, vertex: int, point: Vector) -> bool:
    corner = fans.first[vertex]
    while corner != NONE:
        after, before = others(fans, corner)
        old = doubled_area((row(start, vertex), row(start, after), row(start, before)))
        if dot(old, doubled_area((point, row(fans.points, after), row(fans.points, before)))) < 0.2 * dot(old, old):
            return True
        corner = fans.following[corner]
    return False


@lean_kernel
def _relax(fans: Fans, start: Floats, blocks: Floats, pulls: Floats, damp: float, over: float) -> None:
    """Gauss-Seidel sweeps over the vertices. A move that would turn a triangle over is not made."""
    for turn in range(_SWEEPS * len(start)):
        vertex = turn % len(start)
        matrix, pull, corner = ZERO_MATRIX, ZERO, fans.first[vertex]
        while corner != NONE:
            triangle, line = corner // 3, 3 * (corner % 3)
            pull = along(pull, (pulls[triangle, line], pulls[triangle, line + 1], pulls[triangle, line + 2]), over)
            for index in range(3):
                block = (
                    _part(blocks, triangle, line, index),
                    _part(blocks, triangle, line + 1, index),
                    _part(blocks, triangle, line + 2, index),
                )
                other = fans.vertex[3 * triangle + index]
                if other == vertex:
                    matrix = (
                        along(matrix[0], block[0], 1.0),
                        along(matrix[1], block[1], 1.0),
                        along(matrix[2], block[2], 1.0),
                    )
                else:
                    pull = minus(pull, apply(block, minus(row(fans.points, other), row(start, other))))
            corner = fans.following[corner]
        point = along(
            row(start, vertex), solved(matrix, pull, damp * (matrix[0][0] + matrix[1][1] + matrix[2][2])), 1.0
        )
        if not _turns_over(fans, start, vertex, point):
            set_row(fans.points, vertex, point)
