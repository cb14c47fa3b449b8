"""Lines and arcs in a plane. Needs numpy only."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from ...detectors.arrays import Floats

Point = tuple[float, float]


@dataclass(frozen=True)
class Line:
    start: Point
    end: Point

    def points(self, _per_turn: int) -> Floats:
        return np.array([self.start, self.end])

    def reversed(self) -> "Line":
        return Line(self.end, self.start)

    def to_dict(self) -> dict[str, Any]:
        return {"kind": "line", "start": list(self.start), "end": list(self.end)}


@dataclass(frozen=True)
class Arc:
    """Part of a circle, or all of it if it sweeps a full turn."""

    start: Point
    end: Point
    center: Point
    sweep: float  # radians, positive if anticlockwise

    @classmethod
    def circle(cls, center: Point, radius: float) -> "Arc":
        start = (center[0] + radius, center[1])
        return cls(start, start, center, math.tau)

    @property
    def radius(self) -> float:
        return math.dist(self.start, self.center)

    @property
    def start_angle(self) -> float:
        return math.atan2(self.start[1] - self.center[1], self.start[0] - self.center[0])

    @property
    def is_circle(self) -> bool:
        return self.start == self.end

    def points(self, per_turn: int) -> Floats:
        """Evenly spaced, from exactly its start to exactly its end."""
        count = max(1, math.ceil(abs(self.sweep) / math.tau * per_turn - 0.01))  # rounding must not add a piece
        angles = self.start_angle + np.linspace(0, self.sweep, count + 1)
        points = self.center + self.radius * np.column_stack([np.cos(angles), np.sin(angles)])
        points[0], points[-1] = self.start, self.end
        return points

    def reversed(self) -> "Arc":
        return Arc(self.end, self.start, self.center, -self.sweep)

    def to_dict(self) -> dict[str, Any]:
        about = {"center": list(self.center), "radius": self.radius, "sweep": self.sweep}
        if self.is_circle:
            return {"kind": "circle", **about}
        return {"kind": "arc", "start": list(self.start), "end": list(self.end), **about}


Segment = Line | Arc


def segment_from_dict(data: dict[str, Any]) -> Segment:
    if data["kind"] == "circle":
        circle = Arc.circle(as_point(data["center"]), float(data["radius"]))
        return circle if data["sweep"] > 0 else circle.reversed()
    if data["kind"] == "arc":
        return Arc(as_point(data["start"]), as_point(data["end"]), as_point(data["center"]), float(data["sweep"]))
    if data["kind"] == "line":
        return Line(as_point(data["start"]), as_point(data["end"]))
    raise ValueError(f"a sketch has no segment of kind {data['kind']!r}")


def as_point(values: Any) -> Point:
    x, y = values
    return float(x), float(y)


def polygon(loop: Iterable[Segment], per_turn: int) -> Floats:
    """The (n, 2) corners of a closed loop, whose segments each start where the one before ends."""
    return np.concatenate([segment.points(per_turn)[:-1] for segment in loop])
