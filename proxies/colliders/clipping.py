"""Cutting soups and convex cells by a plane.

A cell has a row for each corner: its place, and the numbers of the three planes that meet there. So two corners share
an edge if they share two numbers.
"""

import itertools

import numpy as np

from ...detectors.arrays import Floats
from ...detectors.compiled import formula, kernel
from ...detectors.solvers import table
from ...detectors.vectors import Matrix, Vector, along, cross, dot, minus, row, set_row, times

ON_PLANE = 1e-5  # the rounding of single precision and of text files is less

Plane = tuple[Vector, float]  # a unit normal, and the level along it


@formula
def _crossing(a: Vector, b: Vector, height_a: float, height_b: float) -> Vector:
    return along(a, minus(b, a), height_a / (height_a - height_b))


@formula
def _height(point: Vector, normal: Vector, level: float) -> float:
    height = dot(point, normal) - level
    return height if abs(height) > ON_PLANE else 0.0


@kernel
def soup_below(soup: Floats, normal: Vector, level: float, ties: bool) -> Floats:
    """What lies below the plane. A triangle in it goes with the material behind it; one without area, by `ties`."""
    kept, count = table(2 * len(soup), 3), 0
    for first in range(0, len(soup), 3):
        corners: Matrix = (row(soup, first), row(soup, first + 1), row(soup, first + 2))
        a, b, c = corners
        heights = (_height(a, normal, level), _height(b, normal, level), _height(c, normal, level))
        if min(heights) >= 0:
            facing = dot(cross(minus(b, a), minus(c, a)), normal)
            if max(heights) > 0 or not (facing > 1e-20 or (ties and facing >= -1e-20)):
                continue
        start = count
        for i in range(3):
            j = (i + 1) % 3
            if heights[i] <= 0:
                set_row(kept, count, corners[i])
                count += 1
            if heights[i] * heights[j] < 0:
                set_row(kept, count, _crossing(corners[i], corners[j], heights[i], heights[j]))
                count += 1
        if count - start == 4:
            set_row(kept, count, row(kept, start))
            set_row(kept, count + 1, row(kept, start + 2))
            count += 2
    return kept[:count]


def box_cell(low: Floats, high: Floats) -> Floats:
    sides = np.array(list(itertools.product((0, 1), repeat=3)))
    return np.hstack([np.where(sides, high, low), sides + np.array([0, 2, 4])])


@kernel
def cell_below(cell: Floats, normal: Vector, level: float) -> Floats:
    """What lies below the plane, which may be nothing."""
    lowest, highest, number = np.inf, -np.inf, 0.0
    for i in range(len(cell)):
        height = dot(row(cell, i), normal) - level
        lowest, highest = min(lowest, height), max(highest, height)
        number = max(number, cell[i, 3] + 1, cell[i, 4] + 1, cell[i, 5] + 1)
    if highest < ON_PLANE:
        return cell
    kept, count = table(4 * len(cell), 6), 0
    for i in range(len(cell) if lowest < -ON_PLANE else 0):
        height = dot(row(cell, i), normal) - level
        if height > 0:
            continue
        for column in range(6):
            kept[count, column] = cell[i, column]
        count += 1
        for j in range(len(cell)):
            other, shared = dot(row(cell, j), normal) - level, 0
            if other <= 0 or count == len(kept):
                continue
            for column in range(3, 6):
                plane = cell[i, column]
                if (plane == cell[j, 3]) | (plane == cell[j, 4]) | (plane == cell[j, 5]):
                    kept[count, 3 + shared] = plane
                    shared += 1
            if shared == 2:
                set_row(kept, count, _crossing(row(cell, i), row(cell, j), height, other))
                kept[count, 5] = number
                count += 1
    return kept[:count]


def flipped(plane: Plane) -> Plane:
    return times(plane[0], -1.0), -plane[1]
