"""An example in a pose, and how its samples compare with those of a scan."""

import math
from typing import NamedTuple

from ...arrays import Floats, Ints
from ...compiled import formula, lean_kernel
from ...vectors import Matrix, Vector, along, apply, combine, dot, minus, row
from .placing import Placements
from .shells import NOTHING, Shell, nearest_to

TOLERANCE = 0.11  # metres: by how much an object's surface may differ from the stretched example's


class Pose(NamedTuple):
    axes: Matrix
    center: Vector
    stretch: Vector


@formula
def pose_of(placements: Placements, index: int) -> Pose:
    axes = placements.axes
    x = axes[index, 0, 0], axes[index, 0, 1], axes[index, 0, 2]
    y = axes[index, 1, 0], axes[index, 1, 1], axes[index, 1, 2]
    z = axes[index, 2, 0], axes[index, 2, 1], axes[index, 2, 2]
    return Pose((x, y, z), row(placements.centers, index), row(placements.stretches, index))


@formula
def stretched(a: Vector, by: Vector) -> Vector:
    return a[0] * by[0], a[1] * by[1], a[2] * by[2]


@formula
def placed(pose: Pose, point: Vector) -> Vector:
    """A point of the example, in the scan."""
    return along(pose.center, combine(pose.axes, stretched(point, pose.stretch)), 1.0)


@formula
def local(pose: Pose, point: Vector) -> Vector:
    """A point of the scan along the example's axes, still in the scan's metres."""
    return apply(pose.axes, minus(point, pose.center))


@formula
def beyond(pose: Pose, size: Floats, point: Vector) -> float:
    """How far a point of the scan is outside the bounds; negative inside."""
    (x, y, z), (a, b, c) = local(pose, point), stretched((size[0], size[1], size[2]), pose.stretch)
    return max(abs(x) - a / 2, abs(y) - b / 2, abs(z) - c / 2)


@formula
def nearest_of_example(model: Shell, pose: Pose, point: Vector) -> int:
    x, y, z = local(pose, point)
    return nearest_to(model, (x / pose.stretch[0], y / pose.stretch[1], z / pose.stretch[2]))


@formula
def offset_of(model: Shell, own: int, scan: Shell, theirs: int, pose: Pose) -> Vector:
    return minus(local(pose, row(scan.points, theirs)), stretched(row(model.points, own), pose.stretch))


@formula
def likeness(model: Shell, own: int, scan: Shell, theirs: int, pose: Pose, tolerance: float) -> float:
    """From 0 to 1: whether two samples are close, equally flat, and face the same way."""
    if min(own, theirs) == NOTHING:
        return 0.0
    offset, normal = offset_of(model, own, scan, theirs, pose), row(model.normals, own)
    ours, other = model.flatness[own], scan.flatness[theirs]
    slack = 0.8 * max(model.cell, scan.cell)  # samples of one surface are this far apart
    apart = ours * dot(offset, normal) ** 2 + max(math.sqrt(dot(offset, offset)) - slack, 0.0) ** 2
    cosine = dot(normal, apply(pose.axes, row(scan.normals, theirs)))
    alike = 1 - 1.3 * ours * other * (1 - cosine * cosine) - 0.5 * (ours - other) ** 2
    alike -= model.sided[own] * scan.sided[theirs] * max(-cosine, 0.0)
    return max(alike, 0.0) * max(1 - apart / (tolerance * tolerance), 0.0) ** 2


@lean_kernel
def gather(scan: Shell, pose: Pose, size: Floats, margin: float, rows: Ints) -> tuple[int, float]:
    """Fills `rows` with samples in and around the bounds. Gives their number, and how many each stands for."""
    count = 0
    for i in range(len(scan.points)):
        if beyond(pose, size, row(scan.points, i)) < margin:
            rows[count] = i
            count += 1
            if count == len(rows):
                return count, len(scan.points) / (i + 1)
    return count, 1.0


@lean_kernel
def supports(model: Shell, probes: Ints, scan: Shell, placements: Placements, shares: Floats) -> None:
    """The share of a few samples of the example that each placement finds in the scan."""
    for index in range(len(shares)):
        pose, total = pose_of(placements, index), 0.0
        for own in probes:
            theirs = nearest_to(scan, placed(pose, row(model.points, own)))
            total += likeness(model, own, scan, theirs, pose, 1.4 * TOLERANCE)
        shares[index] = total / len(probes)
