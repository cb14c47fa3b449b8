"""Small dense solvers and order statistics. numpy's own take seconds each to compile in a kernel."""

import math

import numpy as np

from .arrays import Floats
from .compiled import kernel, lean_kernel
from .vectors import TINY

MEDIAN_TO_SIGMA = 1.4826  # of the absolute values of Gaussian noise


@kernel
def floats(count: int) -> Floats:
    """An unfilled vector. Allocating in one place compiles the allocation once."""
    return np.empty(count)


@kernel
def filled(count: int, value: float) -> Floats:
    values = floats(count)
    for i in range(count):
        values[i] = value
    return values


@kernel
def table(rows: int, columns: int) -> Floats:
    """An unfilled matrix."""
    return np.empty((rows, columns))


@kernel
def gram(terms: Floats) -> Floats:
    """The dot product of each two rows."""
    products = table(len(terms), len(terms))
    for a in range(len(terms)):
        for b in range(a + 1):
            total = 0.0
            for i in range(terms.shape[1]):
                total += terms[a, i] * terms[b, i]
            products[a, b] = products[b, a] = total
    return products


@kernel
def solve(products: Floats, damping: float) -> Floats:
    """Solve normal equations whose last row is the right-hand side, by Cholesky. Unused terms come out as zero."""
    size = len(products) - 1
    lower = table(size + 1, size)
    for column in range(size):
        for line in range(column, size + 1):
            rest = products[line, column]
            for k in range(column):
                rest -= lower[line, k] * lower[column, k]
            if line == column:
                lower[line, column] = math.sqrt(max(rest, 0.0) + damping * products[line, line] + TINY)
            else:
                lower[line, column] = rest / lower[column, column]
    solution = floats(size)
    for column in range(size - 1, -1, -1):
        rest = lower[size, column]
        for k in range(column + 1, size):
            rest -= lower[k, column] * solution[k]
        solution[column] = rest / lower[column, column]
    return solution


@kernel
def regress(terms: Floats) -> Floats:
    """The weights by which the rows before the last best add up to the last."""
    return solve(gram(terms), 1e-13)


@lean_kernel
def smallest(values: Floats, rank: int) -> float:
    """The value that `rank` others precede. Counting has no branches, so it beats selection on short vectors."""
    low, high = -math.inf, math.inf
    for value in values:
        if low < value < high:
            below = 0
            for i in range(len(values)):
                below += values[i] < value
            if below <= rank:
                low = value
            else:
                high = value
    return low


@kernel
def robust_sigma(residuals: Floats) -> float:
    """The standard deviation of the better half or more of the residuals, from at most 255 of them."""
    stride = len(residuals) // 256 + 1
    sizes = floats(len(residuals) // stride)
    for i in range(len(sizes)):
        sizes[i] = abs(residuals[i * stride])
    limit = 3 * MEDIAN_TO_SIGMA * smallest(sizes, len(sizes) // 2)
    total, count = 0.0, 0.0
    for i in range(len(residuals)):
        inside = abs(residuals[i]) <= limit
        total += residuals[i] * residuals[i] if inside else 0.0
        count += 1.0 if inside else 0.0
    return 1.015 * math.sqrt(total / count) if count else math.inf  # the factor restores the cut tails
