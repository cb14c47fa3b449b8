"""The steps of a history, to and from the result format. Needs numpy only."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise
from typing import Any

import numpy as np

from ....detectors.arrays import Floats
from ..sketches import Segment, polygon, segment_from_dict

AMOUNTS = {"extrude": "depth", "revolve": "angle"}
OPERATIONS = ("add", "cut")
PER_TURN = 256  # pieces of a circle, which then lacks 0.01% of its area


@dataclass(frozen=True, eq=False)
class Sketch:
    """Closed loops in a frame's x and y. Outlines run anticlockwise, and holes clockwise."""

    origin: Floats
    axes: Floats  # right-handed rows x, y and z
    loops: list[list[Segment]]

    def polygons(self, per_turn: int = PER_TURN) -> list[Floats]:
        return [polygon(loop, per_turn) for loop in self.loops]

    def local(self, points: Floats) -> Floats:
        return (points - self.origin) @ self.axes.T


@dataclass(frozen=True, eq=False)
class Step:
    kind: str  # "extrude", along the sketch's z, or "revolve", about its y
    operation: str  # one of `OPERATIONS`
    sketch: Sketch
    amount: float  # the depth, or the angle

    def to_dict(self) -> dict[str, Any]:
        loops = [[segment.to_dict() for segment in loop] for loop in self.sketch.loops]
        sketch = {"origin": self.sketch.origin.tolist(), "axes": self.sketch.axes.tolist(), "loops": loops}
        return {"kind": self.kind, "operation": self.operation, AMOUNTS[self.kind]: self.amount, "sketch": sketch}

    @classmethod
    def from_dict(cls, data: dict[str, Any]) -> "Step":
        if data["operation"] not in OPERATIONS:
            raise ValueError(f"a step has no operation {data['operation']!r}")
        given = data["sketch"]
        loops = [[segment_from_dict(segment) for segment in loop] for loop in given["loops"]]
        origin, axes = np.array(given["origin"], float).reshape(3), np.array(given["axes"], float).reshape(3, 3)
        return cls(data["kind"], data["operation"], Sketch(origin, axes, loops), float(data[AMOUNTS[data["kind"]]]))


def overlaps(steps: Sequence[Step], least: float) -> list[float]:
    """How much to swell each step, so that rounding leaves no skin where it is flush with those before it."""
    changes = accumulate(before.operation != step.operation for before, step in pairwise(steps))
    return [0.0, *(least * (1 + count) for count in changes)]
