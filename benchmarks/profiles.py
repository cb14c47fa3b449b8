"""Flat curves of lines and arcs, drawn as corners that may be filleted or chamfered."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from .frames import Array, unit
from .patches import Polygon, Span


class Corner(NamedTuple):
    x: float
    y: float
    fillet: float = 0  # the radius
    chamfer: float = 0  # how much it takes off each side


@dataclass(frozen=True)
class Line:
    start: Array
    end: Array

    def trace(self) -> Array:
        return np.array([self.start, self.end])


@dataclass(frozen=True)
class Arc:
    center: Array
    radius: float
    first_angle: float
    sweep: float  # positive is anticlockwise

    @property
    def span(self) -> Span:
        return min(self.first_angle, self.first_angle + self.sweep), max(
            self.first_angle, self.first_angle + self.sweep
        )

    def trace(self) -> Array:
        angles = self.first_angle + np.linspace(0, self.sweep, 17)
        return self.center + self.radius * np.column_stack([np.cos(angles), np.sin(angles)])


Segment = Line | Arc


def draw(corners: Sequence[tuple[float, ...]], closed: bool = False) -> list[Segment]:
    """The segments through these corners, each given as the fields of a `Corner`."""
    points = np.array([corner[:2] for corner in corners], float)
    blends = [
        _blend(points[index - 1], Corner(*corner), points[(index + 1) % len(points)])
        for index, corner in enumerate(corners)
    ]
    ends = [blend.trace()[[0, -1]] if blend else (point, point) for blend, point in zip(blends, points, strict=True)]
    segments: list[Segment] = []
    for index in range(len(points) if closed else len(points) - 1):
        following = (index + 1) % len(points)
        segments += [Line(ends[index][1], ends[following][0]), *filter(None, [blends[following]])]
    return segments


def rectangle(width: float, depth: float, fillet: float = 0, center: Sequence[float] = (0, 0)) -> list[Segment]:
    signs = [(-1, -1), (1, -1), (1, 1), (-1, 1)]
    return draw([(center[0] + x * width / 2, center[1] + y * depth / 2, fillet) for x, y in signs], closed=True)


def enclosed(profile: Sequence[Segment]) -> Polygon:
    """The region inside a closed profile."""
    return Polygon(np.concatenate([segment.trace()[:-1] for segment in profile]))


def _blend(before: Array, corner: Corner, after: Array) -> Segment | None:
    """What replaces a corner, if it is not sharp."""
    if not (corner.fillet or corner.chamfer):
        return None
    point = np.array(corner[:2], float)
    arriving, leaving = unit(point - before), unit(after - point)
    if corner.chamfer:
        return Line(point - corner.chamfer * arriving, point + corner.chamfer * leaving)
    left = np.array([-arriving[1], arriving[0]])
    turn = np.arctan2(left @ leaving, arriving @ leaving)
    inward = np.sign(turn) * left
    center = point + corner.fillet * (inward - np.tan(abs(turn) / 2) * arriving)
    return Arc(center, corner.fillet, np.arctan2(-inward[1], -inward[0]), turn)
