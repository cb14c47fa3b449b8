"""The places where line segments meet, named as in Roberts' blocks world."""

from dataclasses import dataclass

from ..arrays import Floats


@dataclass(frozen=True)
class Junction:
    kind: str  # "L", "T", "Y", "arrow", or "X" for four arms or more
    point: Floats  # in pixels
    segments: tuple[int, ...]  # one for each arm, so twice if it passes through; a T's stem or an arrow's shaft first
    arms: Floats  # (arms, 2): the unit directions in which they leave
