"""Draws placements onto the scan: each step matches the two grids both ways, then shifts, turns and stretches."""

import math

import numpy as np

from ...arrays import Floats, Ints
from ...compiled import formula, kernel, lean_kernel
from ...solvers import gram, solve
from ...vectors import Vector, along, combine, cross, dot, row, set_row, times, unit
from .placing import Placements
from .poses import TOLERANCE, Pose, gather, likeness, nearest_of_example, offset_of, placed, pose_of, stretched
from .shells import Shell, nearest_to
from .training import Example

_UNKNOWNS = 9  # shift, stretch and turn, along the example's axes
_MARGIN = 0.2  # metres round the bounds, in which the scan draws the example outwards
_STIFFNESS = 4e-5  # the cost of a standard deviation of stretch, in square metres for each pair of samples
_DAMPING = 0.01  # for each pair


def align(example: Example, scan: Shell, placements: Placements, samples: int, widenings: Floats) -> None:
    """In place, on so many samples of each side. Each step multiplies the tolerance by one of `widenings`."""
    rows, terms = np.empty(samples, np.int32), np.empty((_UNKNOWNS + 1, 4 * samples + 1))
    _align(example.shell, example.size, example.latitude, scan, placements, widenings * TOLERANCE, rows, terms)


@kernel
def _align(
    model: Shell,
    size: Floats,
    latitude: Floats,
    scan: Shell,
    placements: Placements,
    tolerances: Floats,
    rows: Ints,
    terms: Floats,
) -> None:
    for index in range(len(placements.centers)):
        pose = pose_of(placements, index)
        count = gather(scan, pose, size, _MARGIN, rows)[0]
        for tolerance in tolerances:
            pairs = 1 + _match(model, scan, pose, rows, count, tolerance, terms)
            _rest(model, size, pose, placements.grounds[index], pairs, terms)
            products = gram(terms)
            _restrain(size, latitude, pose, pairs, products)
            pose = _moved(pose, solve(products, 0.0))
        set_row(placements.centers, index, pose.center)
        set_row(placements.stretches, index, pose.stretch)
        for axis in range(3):
            set_row(placements.axes[index], axis, pose.axes[axis])


@formula
def _ask(terms: Floats, column: int, point: Vector, direction: Vector, length: float, weight: float) -> None:
    """Writes the equation that moves a point of the stretched example so far in a direction."""
    root = math.sqrt(weight)
    shift = times(direction, root)
    terms[0, column], terms[1, column], terms[2, column] = shift
    terms[3, column], terms[4, column], terms[5, column] = stretched(point, shift)
    terms[6, column], terms[7, column], terms[8, column] = cross(point, shift)
    terms[_UNKNOWNS, column] = length * root


@lean_kernel
def _match(model: Shell, scan: Shell, pose: Pose, rows: Ints, count: int, tolerance: float, terms: Floats) -> float:
    """Writes two equations for each pair of nearest samples, across the surface and along it. Gives their weight."""
    for term in range(len(terms)):
        for column in range(terms.shape[1]):
            terms[term, column] = 0.0
    total = 0.0
    for i in range(count + min(len(rows), len(model.points))):
        if i < count:
            theirs = rows[i]
            own = nearest_of_example(model, pose, row(scan.points, theirs))
        else:
            own = i - count
            theirs = nearest_to(scan, placed(pose, row(model.points, own)))
        # The example's side counts for less, since much of it is hidden and has no true partner.
        weight = likeness(model, own, scan, theirs, pose, tolerance) * (1.0 if i < count else 0.4)
        if weight > 0:
            offset, normal = offset_of(model, own, scan, theirs, pose), row(model.normals, own)
            point, height = stretched(row(model.points, own), pose.stretch), dot(offset, normal)
            _ask(terms, 2 * i + 1, point, normal, height, weight)
            aside = along(offset, normal, -height)
            excess = math.sqrt(dot(aside, aside)) - 0.6 * model.cell * model.flatness[own]
            if excess > 0:
                _ask(terms, 2 * i + 2, point, unit(aside), excess, weight)
            total += weight
    return total


@formula
def _is_upright(pose: Pose) -> bool:
    return pose.axes[2][2] > 1 - 1e-9


@lean_kernel
def _rest(model: Shell, size: Floats, pose: Pose, ground: float, pairs: float, terms: Floats) -> None:
    """Writes the first equation, which keeps the example on the ground."""
    if not math.isnan(ground):
        up = pose.axes[0][2], pose.axes[1][2], pose.axes[2][2]
        foot, weight = (
            ((0.0, 0.0, -size[2] / 2), 10.0)
            if _is_upright(pose)
            else (_lowest(model, stretched(up, pose.stretch)), 0.2)
        )
        _ask(terms, 0, stretched(foot, pose.stretch), up, ground - placed(pose, foot)[2], pairs * weight)


@lean_kernel
def _restrain(size: Floats, latitude: Floats, pose: Pose, pairs: float, products: Floats) -> None:
    """Keeps the step short, the example near its own size, and upright if it is."""
    for axis in range(3):
        stiffness = _STIFFNESS * pairs / latitude[axis] ** 2
        products[axis, axis] += _DAMPING * pairs
        products[3 + axis, 3 + axis] += stiffness + _DAMPING * pairs * size[axis] ** 2 / 4
        products[_UNKNOWNS, 3 + axis] -= stiffness * math.log(pose.stretch[axis])
        products[6 + axis, 6 + axis] += 1e12 if _is_upright(pose) and axis < 2 else _DAMPING * pairs / 10


@formula
def _lowest(model: Shell, up: Vector) -> Vector:
    lowest = row(model.points, 0)
    for i in range(min(len(model.points), 300)):
        if dot(row(model.points, i), up) < dot(lowest, up):
            lowest = row(model.points, i)
    return lowest


@formula
def _moved(pose: Pose, step: Floats) -> Pose:
    x = unit(combine(pose.axes, (1.0, step[8], -step[7])))
    z = unit(cross(x, combine(pose.axes, (-step[8], 1.0, step[6]))))
    stretch = stretched(pose.stretch, (math.exp(step[3]), math.exp(step[4]), math.exp(step[5])))
    return Pose((x, cross(z, x), z), along(pose.center, combine(pose.axes, (step[0], step[1], step[2])), 1.0), stretch)
