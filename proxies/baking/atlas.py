"""Rectangles side by side in one square texture, and colour for the gaps between them."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...detectors.arrays import Flags, Floats, Ints
from ...errors import PrimitivaError

_BISECTIONS = 14


class Layout(NamedTuple):
    corners: Ints  # (n, 2): the first column and row of each rectangle
    sizes: Ints  # (n, 2): its columns and rows
    scale: float  # texels in one unit of length, before sizes are rounded up


def pack(sizes: Floats, resolution: int, padding: int) -> Layout:
    """Lay out (n, 2) rectangles at the largest scale that fits, each with `padding` texels of its own all round.

    None is turned. They pack best if they are all wider than high.
    """
    best = _placed(sizes, 0.0, resolution, padding)
    if best is None:
        raise PrimitivaError(f"An atlas of {resolution} texels is too small for {len(sizes)} pieces")
    low, high = 0.0, resolution / max(sizes.max(), np.sqrt(sizes.prod(axis=1).sum()))
    for _ in range(_BISECTIONS):
        scale = (low + high) / 2
        if layout := _placed(sizes, scale, resolution, padding):
            best, low = layout, scale
        else:
            high = scale
    return best


def padded(image: NDArray[Any], drawn: Flags) -> NDArray[Any]:
    """Give each texel that is not drawn the value of the nearest that is, for filtering to mix in."""
    from scipy.ndimage import distance_transform_edt

    if not drawn.any():
        return image
    rows, columns = distance_transform_edt(~drawn, return_distances=False, return_indices=True)
    return image[rows, columns]


def _placed(sizes: Floats, scale: float, resolution: int, padding: int) -> Layout | None:
    """The tallest first, each into the shallowest free space that holds it. Beside and above it stays free."""
    texels = np.ceil(sizes * scale).clip(1).astype(np.int32)
    corners = np.empty_like(texels)
    spaces = np.zeros((len(sizes) + 1, 4), np.int64)  # column, row, width and height
    spaces[0] = 0, 0, resolution, resolution
    for step, index in enumerate(np.argsort(-texels[:, 1], kind="stable")):
        width, height = texels[index] + 2 * padding
        fitting = np.flatnonzero((spaces[:, 2] >= width) & (spaces[:, 3] >= height))
        if not len(fitting):
            return None
        space = fitting[spaces[fitting, 3].argmin()]
        x, y, room, headroom = spaces[space]
        corners[index] = x + padding, y + padding
        spaces[space] = x + width, y, room - width, height
        spaces[step + 1] = x, y + height, room, headroom - height
    return Layout(corners, texels, scale)
