"""A picture of the primitives."""

import numpy as np
from numpy.typing import NDArray

from ...arrays import Singles
from .grids import resized, unit
from .primitives import Primitives

_ACROSS, _GAP = 10, 6


def normal_colours(normals: Singles) -> NDArray[np.uint8]:
    """As in a normal map: red faces right, green up, and blue the camera."""
    return (127.5 + 127.5 * normals * [1, -1, -1]).clip(0, 255).round().astype(np.uint8)


def sheet_of(primitives: Primitives, portraits: NDArray[np.uint8]) -> NDArray[np.uint8]:
    """For each primitive, a row of its best instances, its canonical form and its context."""
    shape = portraits.shape[2:4]
    drawn = [normal_colours(unit(resized(normals, shape))) for normals in (primitives.forms, primitives.contexts)]
    tiles = np.concatenate([*portraits.swapaxes(0, 1), *drawn], axis=2)
    tiles = np.pad(tiles, [(0, -len(tiles) % _ACROSS), (_GAP // 2,) * 2, (_GAP,) * 2, (0, 0)], constant_values=255)
    return np.vstack([np.hstack(list(row)) for row in tiles.reshape(-1, _ACROSS, *tiles.shape[1:])])
