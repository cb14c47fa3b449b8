"""Guesses at the axis of the surface of revolution that a sample lies on."""

from ..compiled import kernel
from ..samples import ROWS, Sample, centroid, position, put, rough_normal, size
from ..solvers import gram, regress, table
from ..vectors import (
    TINY,
    ZERO_MATRIX,
    Matrix,
    Vector,
    add_outer,
    along,
    apply,
    combine,
    cross,
    dot,
    eigen,
    frame_about,
    minus,
    unit,
)


@kernel
def across_normals(sample: Sample) -> Vector:
    """The direction that the normals are most nearly square to, as they are to a cylinder's axis."""
    scatter = ZERO_MATRIX
    for i in range(size(sample)):
        scatter = add_outer(scatter, rough_normal(sample, i), 1.0)
    return eigen(scatter)[0][2]


@kernel
def met_by_normals(sample: Sample) -> Vector:
    """The direction of the line that all normal lines come closest to meeting (Pottmann and Randrup 1998)."""
    center = centroid(sample)
    terms = table(6, size(sample))
    for i in range(size(sample)):
        normal = rough_normal(sample, i)
        terms[0, i], terms[1, i], terms[2, i] = normal
        terms[3, i], terms[4, i], terms[5, i] = cross(minus(position(sample, i), center), normal)
    sums = gram(terms)
    for pivot in range(3):  # eliminate the line's position, which leaves a form in its direction
        for a in range(pivot + 1, 6):
            for b in range(pivot + 1, 6):
                sums[a, b] -= sums[a, pivot] * sums[pivot, b] / (sums[pivot, pivot] + 1e-9 * size(sample) + TINY)
    form = (
        (sums[3, 3], sums[3, 4], sums[3, 5]),
        (sums[4, 3], sums[4, 4], sums[4, 5]),
        (sums[5, 3], sums[5, 4], sums[5, 5]),
    )
    return eigen(form)[0][2]


@kernel
def located(sample: Sample, direction: Vector, taper: float) -> Vector:
    """A point of the axis with this direction, from an algebraic circle fit. With a `taper` of 1, the circle's size
    may change with height; with 0 it may not."""
    center, frame = centroid(sample), frame_about(direction)
    terms = table(6, size(sample))
    for i in range(size(sample)):
        x, y, z = apply(frame, minus(position(sample, i), center))
        terms[0, i], terms[1, i], terms[2, i] = 2 * x, 2 * y, 1.0
        terms[3, i], terms[4, i], terms[5, i] = taper * z, taper * z * z, x * x + y * y
    fit = regress(terms)
    return along(center, combine(frame, (fit[0], fit[1], 0.0)), 1.0)


@kernel
def located_by_normals(sample: Sample, direction: Vector) -> Vector:
    """A point of the axis with this direction that the normal lines come closest to meeting."""
    center, frame = centroid(sample), frame_about(direction)
    terms = table(3, size(sample))
    for i in range(size(sample)):
        side = cross(direction, rough_normal(sample, i))
        terms[0, i], terms[1, i] = dot(side, frame[0]), dot(side, frame[1])
        terms[2, i] = dot(side, minus(position(sample, i), center))
    fit = regress(terms)
    return along(center, combine(frame, (fit[0], fit[1], 0.0)), 1.0)


@kernel
def with_fitted_normals(sample: Sample, center: Vector, frame: Matrix) -> Sample:
    """The sample with the normals of a cubic fit. Its cells' normals are too rough for a small, precise patch."""
    terms, fitted = table(12, size(sample)), table(ROWS, size(sample))
    for i in range(size(sample)):
        x, y, z = apply(frame, minus(position(sample, i), center))
        terms[0, i], terms[1, i], terms[2, i], terms[3, i], terms[4, i], terms[5, i] = 1.0, x, y, x * x, x * y, y * y
        terms[6, i], terms[7, i], terms[8, i], terms[9, i], terms[10, i] = x**3, x * x * y, x * y * y, y**3, z * z
        terms[11, i] = z
    fit = regress(terms)
    for i in range(size(sample)):
        x, y, z = apply(frame, minus(position(sample, i), center))
        by_x = fit[1] + 2 * fit[3] * x + fit[4] * y + 3 * fit[6] * x * x + 2 * fit[7] * x * y + fit[8] * y * y
        by_y = fit[2] + fit[4] * x + 2 * fit[5] * y + fit[7] * x * x + 2 * fit[8] * x * y + 3 * fit[9] * y * y
        put(fitted, i, position(sample, i), unit(combine(frame, (by_x, by_y, 2 * fit[10] * z - 1))), 1.0, 0.0)
    return fitted
