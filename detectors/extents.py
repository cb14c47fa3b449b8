"""The part of its surface that a region covers: a frame on the shape, and loops in surface coordinates."""

import math
from typing import NamedTuple

import numpy as np

from .arrays import Floats, Ints
from .cloud import Cloud
from .compiled import kernel
from .flooding import draw
from .outlines import outline, rectangle
from .samples import Sample, centroid, principal_axes
from .shapes.shape import CONE, CYLINDER, PLANE, SPHERE, TORUS, Shape
from .solvers import table
from .vectors import Matrix, Vector, apply, frame_about, minus, row, turned

_TURNS = np.radians(np.arange(0, 90, 1.5))
_TURNED_AXES = np.array([np.append(np.cos(_TURNS), -np.sin(_TURNS)), np.append(np.sin(_TURNS), np.cos(_TURNS))])


class Trimmed(NamedTuple):
    """A shape whose origin and axis are those of its frame."""

    shape: Shape
    frame: Matrix
    loops: list[Floats]
    longest_side: float


def trim(cloud: Cloud, shape: Shape, members: Ints) -> Trimmed:
    """The extent of a shape's points."""
    cells, sample = cloud.cell_of[members], draw(cloud, members, 200)
    if shape.kind == PLANE:
        return _trim_plane(cloud, shape, members, cells, sample)
    if shape.kind == CONE and shape.form < 0:
        shape = shape._replace(axis=_scaled(shape.axis, -1), form=-shape.form)
    if shape.kind == SPHERE:
        shape = shape._replace(axis=_pole(shape, sample))
    frame = frame_about(shape.axis)
    x, y, height = _local(cloud.points, members, shape.origin, frame)
    reach, gap = np.hypot(x, y), float(cloud.gap[cells].mean())
    start, sweep = _arc(np.arctan2(y, x), gap / reach.mean())
    if shape.kind == TORUS:
        low, length = _arc(np.arctan2(height, reach - shape.radius), gap / shape.form)
        high, side = low + length, shape.form * min(length, 2)
    elif shape.kind == SPHERE:
        latitudes = np.arctan2(height, reach)
        low, high = _to_poles(latitudes.min(), latitudes.max(), gap / shape.radius)
        side = shape.radius * min(high - low, 2)
    else:
        middle, side = (height.max() + height.min()) / 2, height.max() - height.min()
        origin = tuple(a + middle * b for a, b in zip(shape.origin, shape.axis, strict=True))
        shape = shape._replace(origin=origin, radius=shape.radius + middle * shape.form)
        low, high = max(-side / 2, -shape.radius / shape.form if shape.form else -math.inf), side / 2
    chord = 2 * reach.max() * math.sin(min(sweep, math.pi) / 2)
    return Trimmed(shape, turned(frame, start), [rectangle(np.array([[0, sweep], [low, high]]))], max(side, chord))


def _scaled(vector: Vector, factor: float) -> Vector:
    return vector[0] * factor, vector[1] * factor, vector[2] * factor


def _trim_plane(cloud: Cloud, shape: Shape, members: Ints, cells: Ints, sample: Sample) -> Trimmed:
    """The frame's x runs along the longer side of the smallest rectangle round the points."""
    frame = frame_about(shape.axis)
    offset = np.subtract(centroid(sample), shape.origin)
    origin = tuple((shape.origin + offset - (offset @ shape.axis) * np.array(shape.axis)).tolist())
    sides = np.ptp(((sample[:3].T - origin) @ np.array(frame[:2]).T) @ _TURNED_AXES, axis=0).reshape(2, -1)
    best = (sides[0] * sides[1]).argmin()
    frame = turned(frame, _TURNS[best] + (math.pi / 2 if sides[1, best] > sides[0, best] else 0))
    coordinates = _local(cloud.points, members, origin, frame)[:2].T
    spacing = float(np.median(cloud.spacing[cells[:: len(cells) // 64 + 1]]))
    loops = outline(np.ascontiguousarray(coordinates), 0.75 * cloud.gap[cells], spacing)
    return Trimmed(shape._replace(origin=origin), frame, loops, float(sides[:, best].max()))


def _pole(shape: Shape, sample: Sample) -> Vector:
    """The middle of a cap, or the axis of a band."""
    center, spread, _ = principal_axes(sample)
    offset = np.subtract(center, shape.origin)
    length = float(np.linalg.norm(offset))
    is_cap = length > 0.1 * shape.radius and abs(offset @ spread[2]) < 0.9 * length
    return _scaled(tuple(offset.tolist()), 1 / length) if is_cap else spread[2]


def _to_poles(low: float, high: float, gap: float) -> tuple[float, float]:
    return -math.pi / 2 if low < gap - math.pi / 2 else low, math.pi / 2 if high > math.pi / 2 - gap else high


def _arc(angles: Floats, gap: float) -> tuple[float, float]:
    """The start and sweep of the shortest arc that holds the angles; a full turn if it leaves out no real gap."""
    ordered = np.sort(angles)
    steps = np.diff(ordered, append=ordered[0] + math.tau)
    widest = int(steps.argmax())
    if steps[widest] < min(gap, math.pi / 3):
        return 0.0, math.tau
    return float(ordered[(widest + 1) % len(ordered)]), float(math.tau - steps[widest])


@kernel
def _local(points: Floats, members: Ints, origin: Vector, frame: Matrix) -> Floats:
    """Rows x, y and z of the points in the frame."""
    local = table(3, len(members))
    for i in range(len(members)):
        local[0, i], local[1, i], local[2, i] = apply(frame, minus(row(points, members[i]), origin))
    return local
