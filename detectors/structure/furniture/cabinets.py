"""Cupboards, chests of drawers and shelves."""

from itertools import product

import numpy as np

from .parts import Parts, Pick, Span, about, block, divided, legs, paired

_BOARD = 0.02


def sideboard(pick: Pick) -> Parts:
    width = pick(1, 1.9)
    return _closed(pick, width, pick(0.38, 0.5), pick(0.55, 0.95), round(width / 0.48), 1)


def chest(pick: Pick) -> Parts:
    height = pick(0.55, 1.3)
    return _closed(pick, pick(0.45, 1), pick(0.4, 0.55), height, 1, round(height / 0.24))


def wardrobe(pick: Pick) -> Parts:
    width = pick(0.75, 1.6)
    return _closed(pick, width, pick(0.45, 0.64), pick(1.7, 2.2), round(width / 0.5), 1)


def shelves(pick: Pick) -> Parts:
    width, depth, height = pick(0.6, 1.2), pick(0.27, 0.42), pick(1.1, 2.1)
    inner, rear = width - 2 * _BOARD, depth / 2 - 0.01
    yield from paired(block((inner / 2, width / 2), about(depth), (0, height)))
    yield block(about(inner), (rear, depth / 2), (0, height))
    yield block(about(inner), (0.02 - depth / 2, rear), (0, 0.06))
    for z in np.linspace(0.06, height - _BOARD, round(height / pick(0.3, 0.42)) + 1):
        yield block(about(inner), (-depth / 2, rear), (z, z + _BOARD))


def fronts(x: Span, y: float, z: Span, columns: int, rows: int) -> Parts:
    """A row of doors or a stack of drawers, with handles, on the face at `y`."""
    face = y - _BOARD
    for (column, across), up in product(enumerate(divided(x, columns, 0.008)), divided(z, rows, 0.008)):
        yield block(across, (face, y), up)
        if rows > 1:
            yield block(about(0.13, sum(across) / 2), (face - 0.018, face), about(0.014, sum(up) / 2))
        else:
            edge = across[0] + 0.04 if column % 2 else across[1] - 0.04
            yield block(about(0.014, edge), (face - 0.018, face), about(0.13, min(up[1] - 0.14, 1.05)))


def _closed(pick: Pick, width: float, depth: float, height: float, columns: int, rows: int) -> Parts:
    if pick(0, 1) < 0.6:
        foot = pick(0.03, 0.08)
        yield block(about(width - 0.02), about(depth - 0.04), (0, foot))
    else:
        foot = pick(0.06, 0.16)
        yield from legs(width - 0.04, depth - 0.04, foot, (0.014, 0.022))
    under = height - _BOARD
    yield block(about(width), about(depth), (foot, under))
    yield block(about(width + pick(0, 0.03)), (-depth / 2 - _BOARD, depth / 2), (under, height))
    yield from fronts(about(width), -depth / 2, (foot, under), columns, rows)
