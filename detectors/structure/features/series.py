"""Segments that repeat in equal steps, as the treads and risers of a flight do.

A step is placed by its nosing, the upper front edge. That is seen from above and from below, and a tread shares it with
its riser, so either of them will do.
"""

from typing import NamedTuple

import numpy as np

from ...arrays import Flags, Floats, Ints
from ..segments import Segments
from .declarations import Repeat

_PARALLEL = np.cos(np.radians(12))
_OFF_RISE, _OFF_RUN = 0.035, 0.07  # how far a nosing may be from its place
MOST_HIDDEN = 1  # steps in a row


class Series(NamedTuple):
    segments: Ints
    steps: int  # with hidden ones between those that were seen
    rise: float
    run: float
    forward: Floats  # the level direction in which it climbs
    first: Floats  # the lowest nosing: how far forward and how high it is


def series_from(segments: Segments, start: int, others: Ints, repeat: Repeat) -> Series | None:
    """The longest series among the others that climbs from this one of them."""
    edges = _long_edges(segments, others)
    edge = _long_edges(segments, np.array([start]))[0]
    widths = spans(segments, others, edge)
    beside = np.abs((segments.centers[others] - segments.centers[start]) @ edge)
    others = others[(np.abs(edges @ edge) >= _PARALLEL) & (beside <= np.maximum(widths, widths[others == start]) / 2)]
    across = np.array([-edge[1], edge[0], 0.0])
    found = [series for forward in (across, -across) for series in _climbs(segments, start, others, forward, repeat)]
    return max(found, key=lambda series: len(series.segments), default=None)


def _climbs(segments: Segments, start: int, others: Ints, forward: Floats, repeat: Repeat) -> list[Series]:
    """One for each segment that could be the next step."""
    upright = segments.tilts[others] > np.pi / 4
    fronts = segments.centers[others] @ forward - np.where(upright, 0, spans(segments, others, forward) / 2)
    nosings = np.column_stack([fronts, np.where(upright, segments.tops[others], segments.centers[others, 2])])
    origin, found = nosings[others == start][0], []
    steps = nosings - origin
    could = repeat.run.widened(_OFF_RUN).holds(steps[:, 0]) & repeat.rise.widened(_OFF_RISE).holds(steps[:, 1])
    for guess in steps[could & (np.abs(steps) > (_OFF_RUN, _OFF_RISE)).any(axis=1)][:4]:
        first, step, taken = origin, guess, np.zeros(len(others), bool)
        while True:  # each fit reaches further than the last
            places, on = _on_steps(nosings - first, step)
            if on.sum() <= taken.sum() or len(np.unique(places[on])) < 2:
                break
            taken, numbers = on, places[on]
            step = np.array([_pitch(numbers, nosings[on, k], (upright[on], ~upright[on])[k]) for k in range(2)])
            first = np.median(nosings[on] - numbers[:, None] * step, axis=0)
        seen = np.unique(numbers) if taken.any() else []
        if len(seen) and repeat.allows(len(seen), step[1], step[0]):
            found.append(Series(others[taken], int(seen[-1]) + 1, float(step[1]), float(step[0]), forward, first))
    return found


def _on_steps(offsets: Floats, step: Floats) -> tuple[Floats, Flags]:
    """The number of each nosing's step, and whether it is in place there and continues the steps before it."""
    slack = np.array([_OFF_RUN, _OFF_RISE])
    places = np.round(offsets / slack @ (step / slack) / np.square(step / slack).sum())
    on = (places >= 0) & (np.abs(offsets - places[:, None] * step) <= slack).all(axis=1)
    seen = np.unique(places[on])
    beyond = seen[np.diff(seen, prepend=-1) > MOST_HIDDEN + 1]
    return places, on & (places < beyond.min(initial=np.inf))


def _pitch(numbers: Floats, values: Floats, exact: Flags) -> float:
    """The slope of a line through the values. The plane of a segment is known far better than its edge."""
    if len(np.unique(numbers[exact])) > 1:
        numbers, values = numbers[exact], values[exact]
    centred = numbers - numbers.mean()
    return float(centred @ values / (centred @ centred))


def _long_edges(segments: Segments, chosen: Ints) -> Floats:
    """The level direction in which each is widest."""
    level = segments.axes[chosen] * [1, 1, 0]
    lengths = np.linalg.norm(level, axis=2, keepdims=True)
    widest = (lengths[..., 0] * segments.sizes[chosen]).argmax(axis=1)
    return (level / lengths.clip(1e-12))[np.arange(len(chosen)), widest]


def spans(segments: Segments, chosen: Ints, direction: Floats) -> Floats:
    return (np.abs(segments.axes[chosen] @ direction) * segments.sizes[chosen]).sum(axis=1)
