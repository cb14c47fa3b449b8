"""The points that a shape is fitted to.

A sample is an (8, m) array, so that loops over it vectorise. Its rows are the position, a rough unoriented
normal, the precision (one over the noise expected there), and the floor: the share of that noise below
which no fit can be trusted.
"""

import math

from .arrays import Floats
from .compiled import formula, kernel, lean_kernel
from .solvers import floats, table
from .vectors import ZERO, ZERO_MATRIX, Matrix, Vector, add_outer, along, apply, eigen, minus, times

Sample = Floats

NORMAL, PRECISION, FLOOR, ROWS = 3, 6, 7, 8


@formula
def size(sample: Sample) -> int:
    return sample.shape[1]


@formula
def position(sample: Sample, i: int) -> Vector:
    return sample[0, i], sample[1, i], sample[2, i]


@formula
def rough_normal(sample: Sample, i: int) -> Vector:
    return sample[NORMAL, i], sample[NORMAL + 1, i], sample[NORMAL + 2, i]


@formula
def put(sample: Sample, i: int, point: Vector, normal: Vector, precision: float, floor: float) -> None:
    sample[0, i], sample[1, i], sample[2, i] = point
    sample[NORMAL, i], sample[NORMAL + 1, i], sample[NORMAL + 2, i] = normal
    sample[PRECISION, i], sample[FLOOR, i] = precision, floor


@formula
def spread_index(i: int, count: int, total: int) -> int:
    """The i-th of `count` indices spread over `total`, unevenly, so that they never follow a grid's period."""
    stride = (total << 24) // count
    first, last = i * stride >> 24, (i + 1) * stride >> 24
    return first + ((i * 40503 & 0xFFFF) * (last - first) >> 16)


@kernel
def thinned(sample: Sample, most: int) -> Sample:
    """At most `most` points from all over the sample."""
    if size(sample) <= most:
        return sample
    fewer = table(ROWS, most)
    for i in range(most):
        source = spread_index(i, most, size(sample))
        for line in range(ROWS):
            fewer[line, i] = sample[line, source]
    return fewer


@kernel
def subset(sample: Sample, keys: Floats, limit: float) -> Sample:
    """The points whose key is at most the limit."""
    count = 0
    for key in keys:
        count += key <= limit
    kept = table(ROWS, count)
    count = 0
    for i in range(size(sample)):
        if keys[i] <= limit:
            for line in range(ROWS):
                kept[line, count] = sample[line, i]
            count += 1
    return kept


@lean_kernel
def centroid(sample: Sample) -> Vector:
    total = ZERO
    for i in range(size(sample)):
        total = along(total, position(sample, i), 1.0)
    return times(total, 1.0 / size(sample))


@lean_kernel
def principal_axes(sample: Sample) -> tuple[Vector, Matrix, Vector]:
    """The centroid, the directions of spread from widest to thinnest, and the standard deviation along each."""
    center = centroid(sample)
    scatter = ZERO_MATRIX
    for i in range(size(sample)):
        scatter = add_outer(scatter, minus(position(sample, i), center), 1.0 / size(sample))
    frame, variances = eigen(scatter)
    return center, frame, (math.sqrt(variances[0]), math.sqrt(variances[1]), math.sqrt(variances[2]))


@lean_kernel
def mean_noise(sample: Sample) -> float:
    precision = 0.0
    for i in range(size(sample)):
        precision += sample[PRECISION, i]
    return size(sample) / precision


@lean_kernel
def thinness(sample: Sample, scatter: float) -> float:
    """How many times as wide as thick a surface of this scatter is, both as standard deviations."""
    return principal_axes(sample)[2][1] / (scatter * mean_noise(sample))


@kernel
def without_outskirts(sample: Sample) -> Sample:
    """Without the points beyond where an even patch of the same spread would end."""
    center, frame, widths = principal_axes(sample)
    outwards = floats(size(sample))
    for i in range(size(sample)):
        x, y, _ = apply(frame, minus(position(sample, i), center))
        outwards[i] = max(abs(x) / widths[0], abs(y) / widths[1])
    return subset(sample, outwards, 1.9)
