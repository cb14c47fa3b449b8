"""Tables and desks."""

from .cabinets import fronts
from .parts import Parts, Pick, about, block, legs, turned


def dining_table(pick: Pick) -> Parts:
    return _on_four_legs(pick, pick(1, 2), pick(0.7, 1))


def long_table(pick: Pick) -> Parts:
    return _on_four_legs(pick, pick(2, 2.8), pick(0.9, 1.2))


def _on_four_legs(pick: Pick, width: float, depth: float) -> Parts:
    height = pick(0.72, 0.78)
    under, inset, leg = height - pick(0.02, 0.05), pick(0.02, 0.16), pick(0.02, 0.04)
    yield block(about(width), about(depth), (under, height))
    yield from legs(width - inset, depth - inset, under, (leg * pick(0.6, 1), leg), 4 if pick(0, 1) < 0.6 else 12)
    if pick(0, 1) < 0.7:
        yield block(about(width - inset - leg), about(depth - inset - leg), (under - pick(0.04, 0.07), under))


def coffee_table(pick: Pick) -> Parts:
    width, depth, height, leg = pick(0.7, 1.3), pick(0.5, 0.7), pick(0.36, 0.5), pick(0.015, 0.03)
    under = height - pick(0.02, 0.05)
    yield block(about(width), about(depth), (under, height))
    yield from legs(width - 0.04, depth - 0.04, under, (leg, leg))
    if pick(0, 1) < 0.4:
        yield block(about(width - 0.06), about(depth - 0.06), about(0.018, pick(0.1, 0.18)))


def pedestal_table(pick: Pick) -> Parts:
    radius, height, stem = pick(0.35, 0.62), pick(0.7, 0.77), pick(0.03, 0.07)
    foot, under = radius * pick(0.45, 0.6), height - pick(0.02, 0.04)
    yield turned([(foot, 0), (foot, 0.02), (1.5 * stem, 0.05), (stem, 0.12), (stem, under - 0.06), (2 * stem, under)])
    yield turned([(radius - 0.01, under), (radius, under + 0.01), (radius, height)], 40)


def desk(pick: Pick) -> Parts:
    """On a side panel and a stack of drawers."""
    width, depth, height, stack = pick(1.1, 1.8), pick(0.58, 0.8), pick(0.72, 0.76), pick(0.34, 0.44)
    under, side, y = height - 0.03, width / 2 - 0.02, about(depth - 0.08)
    drawers, panel = (side - stack, side), (-side, 0.025 - side)
    if pick(0, 1) > 0.5:
        drawers, panel = (-side, stack - side), (side - 0.025, side)
    yield block(about(width), about(depth), (under, height))
    yield block(panel, y, (0, under))
    yield block(drawers, y, (0, under))
    yield block(about(2 * side - 0.02), (y[1] - 0.04, y[1] - 0.02), (pick(0.25, 0.5), under))
    yield from fronts(drawers, y[0], (0.05, under), 1, 3)
