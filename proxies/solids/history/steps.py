"""The steps of a history, to and from the result format. Needs numpy only."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise
from typing import Any

import numpy as np

from ....detectors.arrays import Floats
from ..sketches import Arc, Segment, polygon, segment_from_dict

AMOUNTS = {"extrude": "depth", "revolve": "angle"}
OPERATIONS = ("add", "cut")
PER_TURN = 256  # pieces of a circle, which then lacks 0.01% of its area
_ROUNDING = 1e-4  # of angles and directions that were typed


@dataclass(frozen=True, eq=False)
class Sketch:
    """Closed loops in a frame's x and y. Outlines run anticlockwise, and holes clockwise."""

    origin: Floats
    axes: Floats  # right-handed rows x, y and z
    loops: list[list[Segment]]

    def polygons(self, per_turn: int) -> list[Floats]:
        return [polygon(loop, per_turn) for loop in self.loops]

    def to_dict(self) -> dict[str, Any]:
        loops = [[segment.to_dict() for segment in loop] for loop in self.loops]
        return {"origin": self.origin.tolist(), "axes": self.axes.tolist(), "loops": loops}

    @classmethod
    def from_dict(cls, data: dict[str, Any]) -> "Sketch":
        origin, axes = np.array(data["origin"], float).reshape(3), np.array(data["axes"], float).reshape(3, 3)
        if not np.allclose(axes @ axes.T, np.eye(3), atol=_ROUNDING):
            raise ValueError("a sketch's axes must be perpendicular and of unit length")
        loops = [[segment_from_dict(segment) for segment in loop] for loop in data["loops"]]
        if any(abs(one.sweep) > math.tau + _ROUNDING for loop in loops for one in loop if isinstance(one, Arc)):
            raise ValueError("an arc sweeps more than a full turn")
        return cls(origin, axes, loops)


@dataclass(frozen=True, eq=False)
class Step:
    kind: str  # "extrude", along the sketch's z, or "revolve", about its y
    operation: str  # one of `OPERATIONS`
    sketch: Sketch
    amount: float  # the depth, or the angle

    def to_dict(self) -> dict[str, Any]:
        sketch = self.sketch.to_dict()
        return {"kind": self.kind, "operation": self.operation, AMOUNTS[self.kind]: self.amount, "sketch": sketch}

    @classmethod
    def from_dict(cls, data: dict[str, Any]) -> "Step":
        kind, operation = data["kind"], data["operation"]
        if kind not in AMOUNTS or operation not in OPERATIONS:
            raise ValueError(f"no step is of kind {kind!r} with the operation {operation!r}")
        amount = float(data[AMOUNTS[kind]])
        if not 0 < amount < (math.inf if kind == "extrude" else math.tau + _ROUNDING):
            raise ValueError(f"a step cannot {kind} by {amount}")
        return cls(kind, operation, Sketch.from_dict(data["sketch"]), amount)


def overlaps(steps: Sequence[Step], least: float) -> list[float]:
    """How much to swell each step, so that rounding leaves no skin where it is flush with those before it."""
    changes = accumulate(before.operation != step.operation for before, step in pairwise(steps))
    return [0.0, *(least * (1 + count) for count in changes)]
