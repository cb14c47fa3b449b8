"""Loops of many small pieces as the few lines and arcs that a designer would draw."""

import math

import numpy as np

from ..sketches import Arc, Line, Segment, as_point
from .traces import Straight, distances, wrapped


def tidied(loop: list[Segment], tolerance: float) -> list[Segment]:
    joined: list[Segment] = []
    for segment in loop:
        if joined and (both := _joined(joined[-1], segment, tolerance)):
            joined[-1] = both
        else:
            joined.append(segment)
    if len(joined) > 1 and (both := _joined(joined[-1], joined[0], tolerance)):
        joined = [both, *joined[1:-1]]
    return [_centred(segment) if isinstance(segment, Arc) else segment for segment in joined]


def _joined(first: Segment, second: Segment, tolerance: float) -> Segment | None:
    if isinstance(first, Line) and isinstance(second, Line) and first.start != second.end:
        chord = Straight.between(np.array(first.start), np.array(second.end))
        return Line(first.start, second.end) if distances(chord, np.array([first.end]))[0] <= tolerance else None
    if isinstance(first, Arc) and isinstance(second, Arc) and math.dist(first.center, second.center) <= tolerance:
        return Arc(first.start, second.end, first.center, first.sweep + second.sweep)
    return None


def _centred(arc: Arc) -> Arc:
    """The ends of an arc have been moved to meet its neighbours. Its centre follows, so that both are on it."""
    if arc.is_circle:
        circle = Arc.circle(arc.center, arc.radius)
        return circle if arc.sweep > 0 else circle.reversed()
    start, end = np.array([arc.start, arc.end])
    chord = Straight.between(start, end).direction
    center = arc.center - (arc.center - (start + end) / 2) @ chord * chord
    angles = np.arctan2(*(np.array([start, end]) - center).T[::-1])
    return Arc(arc.start, arc.end, as_point(center), arc.sweep + float(wrapped(angles[1] - angles[0] - arc.sweep)))
