"""A picture of the primitives."""

import numpy as np
from numpy.typing import NDArray

from ..result import normal_colors
from .grids import resized, unit
from .primitives import Primitives

_ACROSS, _GAP = 10, 6


def sheet_of(primitives: Primitives, portraits: NDArray[np.uint8]) -> NDArray[np.uint8]:
    """For each primitive, a row of its best instances, its canonical form and its context."""
    shape = portraits.shape[2:4]
    drawn = [normal_colors(unit(resized(normals, shape))) for normals in (primitives.forms, primitives.contexts)]
    tiles = np.concatenate([*portraits.swapaxes(0, 1), *drawn], axis=2)
    tiles = np.pad(tiles, [(0, -len(tiles) % _ACROSS), (_GAP // 2,) * 2, (_GAP,) * 2, (0, 0)], constant_values=255)
    return np.vstack([np.hstack(list(row)) for row in tiles.reshape(-1, _ACROSS, *tiles.shape[1:])])
