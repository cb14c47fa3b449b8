"""Sorting primitives into classes that share a direction, a plane, an axis, a centre or a size."""

import math

import numpy as np

from ..arrays import Floats, Ints
from ..compiled import lean_kernel
from ..vectors import along, dot, row, squared_distance

SIGMAS = 3.5  # a difference of more standard deviations than this is real
_MOST_CHANCE = 0.05  # of falling so near to some class by accident
_CLEAR_LEAD = 6.0  # in squared standard deviations: how much better the best class must suit than the next


def classify(
    members: Ints,
    values: Floats,
    errors: Floats,
    *,
    span: Floats | float,
    freedom: int = 1,
    families: Ints | None = None,
    levers: Floats | None = None,
    signless: bool = False,
) -> Ints:
    """For each primitive the head of its class, which is the best known in it; itself if it has no class.

    `values` are (n, 3) or (n,), and unrelated ones would be strewn over `span` in `freedom` dimensions. Only members
    of one family are compared. The distance between two (n, 3) `levers` adds to the error of their difference.
    """
    count = len(errors)
    if len(members) < 2:
        return np.arange(count, dtype=np.int32)
    families = np.zeros(count, np.int32) if families is None else families
    order = members[np.lexsort((errors[members], families[members]))]
    table = np.zeros((count, 3))
    table[:, : values.size // count] = values.reshape(count, -1)
    heads, windows = np.arange(count, dtype=np.int32), np.zeros(count)
    levers = np.zeros((count, 3)) if levers is None else levers
    _join(order, families, table, errors, levers, signless, heads, windows, np.empty(count, np.int32))
    # Two may be near by accident, and more hardly are: so a large class has only the other large ones as rivals.
    is_large, founders = np.bincount(heads, minlength=count) > 2, order[heads[order] == order]
    every, large = (np.bincount(families[founders], weights, count) for weights in (None, is_large[founders]))
    rivals = np.where(is_large[heads], large[families], every[families])
    by_chance = rivals * (2 * windows / span) ** freedom > _MOST_CHANCE
    return np.where(by_chance, np.arange(count, dtype=np.int32), heads)


def listed(heads: Ints) -> list[list[int]]:
    """The classes of two or more, each with its head first."""
    classes: dict[int, list[int]] = {}
    for member, head in enumerate(heads.tolist()):
        if member != head:
            classes.setdefault(head, [head]).append(member)
    return list(classes.values())


@lean_kernel
def _join(
    order: Ints,
    families: Ints,
    values: Floats,
    errors: Floats,
    levers: Floats,
    signless: bool,
    heads: Ints,
    windows: Floats,
    founders: Ints,
) -> None:
    """Each joins the class that clearly suits it best, or founds one if none does. `windows` get the errors."""
    count = 0
    for i in order:
        if count and families[founders[0]] != families[i]:
            count = 0
        best = second = math.inf
        for k in range(count):
            head = founders[k]
            sign = 1.0 if signless and dot(row(values, i), row(values, head)) < 0 else -1.0
            offset = along(row(values, i), row(values, head), sign)
            variance = errors[i] * errors[i] + errors[head] * errors[head]
            variance += squared_distance(row(levers, i), row(levers, head))
            square = dot(offset, offset) / variance
            if square < best:
                best, second, heads[i] = square, best, head
                windows[i] = math.sqrt(variance + dot(offset, offset))
            elif square < second:
                second = square
        if best > SIGMAS * SIGMAS:
            founders[count], heads[i] = i, i
            count += 1
        elif second < best + _CLEAR_LEAD:
            heads[i] = i
