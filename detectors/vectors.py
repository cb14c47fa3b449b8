"""Vectors and symmetric 3 x 3 matrices as tuples, which stay in registers."""

import math

from .arrays import Floats
from .compiled import formula, kernel

Vector = tuple[float, float, float]
Matrix = tuple[Vector, Vector, Vector]

TINY = 1e-150  # keeps a division finite, and can be squared
ZERO = (0.0, 0.0, 0.0)
ZERO_MATRIX = (ZERO, ZERO, ZERO)


@formula
def row(array: Floats, index: int) -> Vector:
    return array[index, 0], array[index, 1], array[index, 2]


@formula
def set_row(array: Floats, index: int, a: Vector) -> None:
    array[index, 0], array[index, 1], array[index, 2] = a


@formula
def minus(a: Vector, b: Vector) -> Vector:
    return a[0] - b[0], a[1] - b[1], a[2] - b[2]


@formula
def times(a: Vector, factor: float) -> Vector:
    return a[0] * factor, a[1] * factor, a[2] * factor


@formula
def along(start: Vector, direction: Vector, length: float) -> Vector:
    return start[0] + length * direction[0], start[1] + length * direction[1], start[2] + length * direction[2]


@formula
def dot(a: Vector, b: Vector) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


@formula
def cross(a: Vector, b: Vector) -> Vector:
    return a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]


@formula
def squared_distance(a: Vector, b: Vector) -> float:
    offset = minus(a, b)
    return dot(offset, offset)


@formula
def unit(a: Vector) -> Vector:
    return times(a, 1.0 / math.sqrt(dot(a, a) + TINY))


@formula
def apply(matrix: Matrix, a: Vector) -> Vector:
    """The matrix times the vector: for a frame, the vector's coordinates in it."""
    return dot(matrix[0], a), dot(matrix[1], a), dot(matrix[2], a)


@formula
def combine(frame: Matrix, a: Vector) -> Vector:
    """The vector that has these coordinates in the frame."""
    return along(along(times(frame[0], a[0]), frame[1], a[1]), frame[2], a[2])


@formula
def add_outer(matrix: Matrix, a: Vector, weight: float) -> Matrix:
    return along(matrix[0], a, weight * a[0]), along(matrix[1], a, weight * a[1]), along(matrix[2], a, weight * a[2])


@kernel
def frame_about(axis: Vector) -> Matrix:
    """Right-handed rows x, y, z, with z the unit axis."""
    x = unit(cross((0.0, 1.0, 0.0) if abs(axis[1]) < 0.8 else (1.0, 0.0, 0.0), axis))
    return x, cross(axis, x), axis


@kernel
def turned(frame: Matrix, angle: float) -> Matrix:
    """The frame, turned about its z."""
    x = combine(frame, (math.cos(angle), math.sin(angle), 0.0))
    return x, cross(frame[2], x), frame[2]


@formula
def _least_eigenvalue(matrix: Matrix) -> float:
    mean = (matrix[0][0] + matrix[1][1] + matrix[2][2]) / 3
    a, b, c = _shifted(matrix, mean)
    spread = math.sqrt((dot(a, a) + dot(b, b) + dot(c, c)) / 6)
    cosine = dot(a, cross(b, c)) / (2 * spread * spread * spread + TINY)
    return mean + 2 * spread * math.cos((math.acos(max(-1.0, min(1.0, cosine))) + 2 * math.pi) / 3)


@formula
def _shifted(matrix: Matrix, by: float) -> Matrix:
    return minus(matrix[0], (by, 0.0, 0.0)), minus(matrix[1], (0.0, by, 0.0)), minus(matrix[2], (0.0, 0.0, by))


@kernel
def eigen(matrix: Matrix) -> tuple[Matrix, Vector]:
    """The eigenvectors of a positive semi-definite matrix as a frame, and its eigenvalues, largest first."""
    a, b, c = _shifted(matrix, _least_eigenvalue(matrix))
    least = ZERO
    for candidate in (cross(a, b), cross(b, c), cross(c, a)):
        if dot(candidate, candidate) > dot(least, least):
            least = candidate
    x, y, z = frame_about(unit(least) if dot(least, least) > 1e-120 else (0.0, 0.0, 1.0))
    angle = math.atan2(2 * dot(x, apply(matrix, y)), dot(x, apply(matrix, x)) - dot(y, apply(matrix, y))) / 2
    x, y, z = turned((x, y, z), angle)
    return (x, y, z), (abs(dot(x, apply(matrix, x))), abs(dot(y, apply(matrix, y))), abs(dot(z, apply(matrix, z))))
