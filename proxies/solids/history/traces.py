"""What a face leaves in a sketch: a stretch of a line or of a circle."""

import math
from dataclasses import dataclass, replace

import numpy as np

from ....detectors.arrays import Floats
from ..measures import principal_axes
from ..sketches import Arc, Line, Segment, as_point


@dataclass(frozen=True, eq=False)
class Straight:
    start: Floats
    direction: Floats
    span: float  # the length

    @classmethod
    def between(cls, start: Floats, end: Floats) -> "Straight":
        length = math.dist(start, end)
        return cls(start, (end - start) / length, length)

    @classmethod
    def through(cls, points: Floats) -> "Straight":
        middle = points.mean(axis=0)
        direction = principal_axes(points)[-1]
        along = (points - middle) @ direction
        return cls(middle + along.min() * direction, direction, float(np.ptp(along)))

    def at(self, places: Floats) -> Floats:
        return self.start + places[:, None] * self.direction

    def nearest(self, points: Floats) -> Floats:
        return ((points - self.start) @ self.direction).clip(0, self.span)

    def extended(self, reach: float) -> "Straight":
        return Straight(self.start - reach * self.direction, self.direction, self.span + 2 * reach)

    def segment(self, start: Floats, end: Floats, _span: float) -> Segment:
        return Line(as_point(start), as_point(end))


@dataclass(frozen=True, eq=False)
class Round:
    center: Floats
    radius: float
    first: float  # the angle of its start
    span: float  # the angle that it runs through, anticlockwise

    def at(self, places: Floats) -> Floats:
        return self.center + self.radius * np.column_stack([np.cos(self.first + places), np.sin(self.first + places)])

    def nearest(self, points: Floats) -> Floats:
        x, y = (points - self.center).T
        from_middle = wrapped(np.arctan2(y, x) - self.first - self.span / 2)
        return (from_middle + self.span / 2).clip(0, self.span)

    def extended(self, _reach: float) -> "Round":
        return replace(self, span=math.tau)

    def segment(self, start: Floats, end: Floats, span: float) -> Segment:
        return Arc(as_point(start), as_point(end), as_point(self.center), span)


Trace = Straight | Round


def wrapped(angles: Floats) -> Floats:
    """The same angles, between -pi and pi."""
    return (angles + math.pi) % math.tau - math.pi


def covered_arc(sides: Floats) -> tuple[float, float]:
    """The start and the span of the arc that (n, 2) pairs of angles cover, each the short way round."""
    angles = np.sort(sides % math.tau, axis=None)
    gaps = np.diff(angles, append=angles[0] + math.tau)
    widest = gaps.argmax()
    halves = wrapped(sides[:, 1] - sides[:, 0]) / 2
    if (np.abs(wrapped(angles[widest] + gaps[widest] / 2 - sides[:, 0] - halves)) < np.abs(halves)).any():
        return 0.0, math.tau
    return float(angles[widest] + gaps[widest]), float(math.tau - gaps[widest])


def distances(trace: Trace, points: Floats) -> Floats:
    return np.linalg.norm(trace.at(trace.nearest(points)) - points, axis=1)


def crossings(one: Trace, other: Trace, tolerance: float) -> list[Floats]:
    """Where the whole lines or circles meet. Those that graze within the tolerance touch once."""
    if isinstance(one, Round):
        return _circles(one, other, tolerance) if isinstance(other, Round) else crossings(other, one, tolerance)
    if isinstance(other, Round):
        foot = one.start + (other.center - one.start) @ one.direction * one.direction
        distance = math.dist(foot, other.center)
        return _chord(foot, one.direction, other.radius**2 - distance**2, other.radius - distance, tolerance)
    sine = _cross(one.direction, other.direction)
    if abs(sine) * min(one.span, other.span) < tolerance:
        return []
    return [one.start + _cross(other.start - one.start, other.direction) / sine * one.direction]


def _circles(one: Round, other: Round, tolerance: float) -> list[Floats]:
    apart = math.dist(one.center, other.center)
    if apart < tolerance:
        return []
    x, y = towards = (other.center - one.center) / apart
    along = (apart**2 + one.radius**2 - other.radius**2) / (2 * apart)
    depth = min(one.radius + other.radius - apart, apart - abs(one.radius - other.radius))
    return _chord(one.center + along * towards, np.array([-y, x]), one.radius**2 - along**2, depth, tolerance)


def _chord(middle: Floats, direction: Floats, half_squared: float, depth: float, tolerance: float) -> list[Floats]:
    if depth < tolerance:
        return [middle] if depth > -tolerance else []
    return [middle + sign * math.sqrt(half_squared) * direction for sign in (-1, 1)]


def _cross(a: Floats, b: Floats) -> float:
    return float(a[0] * b[1] - a[1] * b[0])
