"""What is inside a soup whose shells may be open, doubled, crossing or inside out.

Six rays leave a point along the axes. A ray votes for the inside if its crossings, signed by the way that the
triangles face, do not cancel. One missing face costs one vote.
"""

import math
from typing import NamedTuple

import numpy as np

from ...detectors.arrays import Floats, Ints
from ...detectors.compiled import formula, lean_kernel

ALL_VOTES, ENOUGH_VOTES = 6, 5
_ASIDE = (1.234567e-9, 2.718281e-9, -3.141592e-9)  # keeps rays from regular places off the triangles' edges


class Interior(NamedTuple):
    """For each axis, a square grid across it, with the triangles over each square."""

    soup: Floats
    low: Floats
    density: Floats  # squares in a unit of length, along each axis
    side: int
    starts: Ints
    members: Ints


def interior_of(soup: Floats) -> Interior:
    side = min(max(math.isqrt(len(soup) // 2), 4), 256)
    low, sizes = soup.min(axis=0), np.ptp(soup, axis=0) + 1e-9
    nothing = np.empty(0, np.int32)
    while True:  # long, slanted triangles lie over many squares
        interior = Interior(soup, low, side / sizes, side, np.zeros(3 * side * side + 1, np.int32), nothing)
        _enter(interior)
        if interior.starts.sum() < 2_000_000 + 10 * len(soup):
            break
        side //= 2
    ends = np.cumsum(interior.starts, dtype=np.int32)
    interior = interior._replace(starts=ends, members=np.empty(ends[-1], np.int32))
    _enter(interior)
    return interior


@formula
def _step(interior: Interior, axis: int, value: float) -> int:
    return min(max(int((value - interior.low[axis]) * interior.density[axis]), 0), interior.side - 1)


@formula
def _steps(interior: Interior, axis: int, first: int) -> tuple[int, int]:
    a, b, c = interior.soup[first, axis], interior.soup[first + 1, axis], interior.soup[first + 2, axis]
    return _step(interior, axis, min(a, b, c)), _step(interior, axis, max(a, b, c)) + 1


@lean_kernel
def _enter(interior: Interior) -> None:
    """Count the triangles of each square; or, once there is room for them, list them from its end backwards."""
    for first in range(0, len(interior.soup), 3):
        for axis in range(3):
            left, right = _steps(interior, (axis + 1) % 3, first)
            bottom, top = _steps(interior, (axis + 2) % 3, first)
            for i in range(left, right):
                for j in range(bottom, top):
                    square = (axis * interior.side + i) * interior.side + j
                    if len(interior.members):
                        interior.starts[square] -= 1
                        interior.members[interior.starts[square]] = first
                    else:
                        interior.starts[square] += 1


@lean_kernel
def _has_votes(interior: Interior, points: Floats, index: int, needed: int) -> bool:
    soup, against = interior.soup, 0
    for axis in range(3):
        u, v = (axis + 1) % 3, (axis + 2) % 3
        x, y = points[index, u] + _ASIDE[u], points[index, v] + _ASIDE[v]
        square = (axis * interior.side + _step(interior, u, x)) * interior.side + _step(interior, v, y)
        ahead = behind = 0
        for member in range(interior.starts[square], interior.starts[square + 1]):
            i = interior.members[member]
            ax, bx, cx = soup[i, u] - x, soup[i + 1, u] - x, soup[i + 2, u] - x
            ay, by, cy = soup[i, v] - y, soup[i + 1, v] - y, soup[i + 2, v] - y
            a, b, c = bx * cy - by * cx, cx * ay - cy * ax, ax * by - ay * bx
            if a * b > 0 and a * c > 0 and abs(a + b + c) > 1e-16:
                depth = (a * soup[i, axis] + b * soup[i + 1, axis] + c * soup[i + 2, axis]) / (a + b + c)
                if depth > points[index, axis]:
                    ahead += 1 if a > 0 else -1
                else:
                    behind += 1 if a > 0 else -1
        against += (ahead == 0) + (behind == 0)
        if against > ALL_VOTES - needed:
            return False
    return True


@lean_kernel
def _mark(interior: Interior, points: Floats, needed: int, flags: np.ndarray) -> None:
    for i in range(len(points)):
        flags[i] = _has_votes(interior, points, i, needed)


def are_inside(interior: Interior, points: Floats, votes: int = ENOUGH_VOTES) -> np.ndarray:
    flags = np.empty(len(points), np.bool_)
    _mark(interior, np.ascontiguousarray(points), votes, flags)
    return flags
