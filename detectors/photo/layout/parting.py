"""How well an outline parts colours. A pattern's line has the same ones on both sides, and a thing's edge has not."""

import numpy as np
from numpy.typing import NDArray

from ...arrays import Flags, Singles
from .edges import Edges, Tally
from .palette import COLORS

_REACHES = (3, 7)  # pixels from the outline, in turn
_RARE = 8.0  # pixels of outline, below which a colour tells little


def parting_of(tally: Tally, is_crease: Flags, tints: NDArray[np.uint8]) -> Singles:
    """(12, blocks), in pixels. The sum is the outline's length, times the chi-square distance of its two sides."""
    edges, (height, width) = tally.edges, tints.shape
    rim = np.flatnonzero(~is_crease[edges.numbers, edges.owners])
    x, y, lengths = (values.take(rim, axis=1) for values in (tally.x, tally.y, tally.lengths))
    reaches = np.resize(np.array(_REACHES, np.float32), (len(x), 1))
    dx, dy = (np.rint(reaches * part).astype(np.int32) for part in _inward(edges)[:, rim])
    inner, outer = (
        tints.take((y + side * dy).clip(0, height - 1) * width + (x + side * dx).clip(0, width - 1))
        + edges.owners[rim] * COLORS
        for side in (1, -1)
    )
    within, without = (
        np.bincount(keys.ravel(), lengths.ravel(), is_crease.shape[1] * COLORS) for keys in (inner, outer)
    )
    own = (within - without) / (within + without + _RARE)
    parting = np.zeros(is_crease.shape, np.float32)
    parting[edges.numbers[rim], edges.owners[rim]] = ((own.take(inner) - own.take(outer)) * lengths).sum(axis=0) / 2
    return parting


def _inward(edges: Edges) -> Singles:
    """(2, n): the unit vector across each edge, towards the middle of its block's edges."""
    middles, (x, y) = edges.starts[:2] + edges.spans[:2] / 2, edges.spans[:2]
    sums = np.array([np.bincount(edges.owners, values)[edges.owners] for values in (*middles, None)])
    across = np.array([-y, x]) / (np.hypot(x, y) + 1e-6)
    return across * np.sign((across * (sums[:2] / sums[2] - middles)).sum(axis=0), dtype=np.float32)
