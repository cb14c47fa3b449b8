"""Hill climbing: a block moves one side at a time, onto a segment of the picture."""

from collections.abc import Callable

import numpy as np

from ...arrays import Flags, Floats, Ints
from .blocks import EYE, TOP, axes_of, offsets_of, sizes_of
from .edges import ALONG, IS_LOW, MEETING
from .evidence import Segments

Merit = Callable[[Floats], Floats]

_COLUMNS = np.array([0, 1, 2, 3, -1, TOP])  # of a block, for each side; the floor stays
# Each edge with a side that moves, and the one that stays.
_EDGES, _MOVED, _KEPT = np.array(
    [(edge, moved, kept) for edge, pair in enumerate(MEETING) for moved, kept in (pair, pair[::-1]) if moved != 4]
).T
_BEYOND = 0.1  # metres by which a segment's middle may lie past the end of an edge
_STRETCHES = np.array([-0.25, 0.35])  # shares of a block's size, for a side that leaves no segment
_NEAR = 0.7  # metres
_MOST_TRIED = 9  # segments along each axis
_SECTOR = 0.15  # radians
_ZOOMS = np.array([0.7, 0.88, 1.12, 1.4])


def zoomed(blocks: Floats, factors: Floats) -> Floats:
    """Farther off, with their tops where they were in the picture."""
    changed = blocks.copy()
    changed[:, :4] *= factors[:, None]
    changed[:, TOP] = EYE + (blocks[:, TOP] - EYE) * factors
    return changed


def _middles(blocks: Floats) -> Floats:
    """(n, 3), from the camera."""
    return np.einsum("nij,in->nj", axes_of(blocks), offsets_of(blocks)[::2] + sizes_of(blocks) / 2)


def _are_near(blocks: Floats, segments: Segments) -> Flags:
    """(blocks, segments): whether the segment is seen within a ball about the block."""
    middles, radii = _middles(blocks), np.linalg.norm(sizes_of(blocks), axis=0) / 2 + _NEAR
    return np.square(middles @ segments.middles.T) > (np.square(middles).sum(axis=1) - radii**2)[:, None]


def _onto_segments(blocks: Floats, segments: Segments) -> tuple[Floats, Ints]:
    axes, offsets = axes_of(blocks), offsets_of(blocks).T
    follows = segments.follow(axes) & _are_near(blocks, segments)[:, None]
    number, along, segment = np.nonzero(follows & (follows.cumsum(axis=2, dtype=np.int16) <= _MOST_TRIED))
    rays = np.einsum("nij,nj->ni", axes[number], segments.middles[segment])
    pair, move = np.nonzero(along[:, None] == ALONG[_EDGES])
    number, along, moved, kept = number[pair], along[pair], _MOVED[move], _KEPT[move]
    with np.errstate(all="ignore"):
        depths = offsets[number, kept] / rays[pair, kept // 2]
        place, value = depths * rays[pair, along], depths * rays[pair, moved // 2]
        factors = value / offsets[number, moved]
    is_ahead = (depths > 0) & np.isfinite(depths)

    def is_beside(scale: Floats | float) -> Floats:
        low, high = offsets[number, 2 * along] * scale, offsets[number, 2 * along + 1] * scale
        return is_ahead & (place > low - _BEYOND) & (place < high + _BEYOND)

    slid = np.flatnonzero(is_beside(1.0))
    changed = blocks[number[slid]]
    changed[np.arange(len(slid)), _COLUMNS[moved[slid]]] = value[slid] + EYE * (moved[slid] == 5)
    factors = np.where((factors > 0.3) & (factors < 3) & IS_LOW[_EDGES[move]], factors, np.nan)
    zoom = np.flatnonzero(is_beside(factors))
    return np.vstack([changed, zoomed(blocks[number[zoom]], factors[zoom])]), number[np.append(slid, zoom)]


def _by_steps(blocks: Floats) -> tuple[Floats, Ints]:
    sizes = sizes_of(blocks)[[0, 0, 1, 1, 2]].T * [-1, 1, -1, 1, 1]
    stretched = blocks[:, None, None] + _STRETCHES[:, None, None] * (sizes[..., None] * np.eye(5, 6))[:, None]
    numbers = np.arange(len(blocks), dtype=np.int32)
    farther = zoomed(blocks.repeat(len(_ZOOMS), axis=0), np.tile(_ZOOMS, len(blocks)))
    owners = np.append(numbers.repeat(5 * len(_STRETCHES)), numbers.repeat(len(_ZOOMS)))
    return np.vstack([stretched.reshape(-1, 6), farther]), owners


def distinct(blocks: Floats, step: float) -> Ints:
    """The first of each set of blocks that are alike to within about a step, in their order."""
    keys = np.rint(blocks / step) @ np.sqrt([2, 3, 5, 7, 11, 13])
    return np.sort(np.unique(keys, return_index=True)[1]).astype(np.int32)


def _spread(blocks: Floats, merits: Floats) -> Ints:
    """An order in which the runners-up in one direction do not crowd out the best in another."""
    x, y, z = _middles(blocks).T
    cells = np.floor(np.arctan2([x, z], [y, np.hypot(x, y)]).T / _SECTOR) @ [1, 1000]
    order = np.argsort(cells, kind="stable")
    ranks = np.empty(len(blocks))
    ranks[order] = np.arange(len(blocks)) - np.searchsorted(cells[order], cells[order])
    return np.argsort(-(merits - merits.min(initial=0)) / (1 + ranks / 2), kind="stable").astype(np.int32)


def climbed(blocks: Floats, segments: Segments, merit: Merit, widths: tuple[int, ...]) -> Floats:
    """The best first. Each round moves the best blocks so far, as many as its width."""
    merits, is_settled = merit(blocks), np.zeros(len(blocks), bool)
    for width in widths:
        order = np.argsort(-merits, kind="stable")[: min(8 * width, np.isfinite(merits).sum())]
        order = order[distinct(blocks[order], 0.08)]
        order = order[_spread(blocks[order], merits[order])[:width]]
        blocks, merits, is_settled = blocks[order], merits[order], is_settled[order]
        moving = np.flatnonzero(~is_settled)
        if not len(moving):
            break
        (slid, sliders), (stepped, steppers) = _onto_segments(blocks[moving], segments), _by_steps(blocks[moving])
        tried, owners = np.vstack([slid, stepped]), np.append(sliders, steppers)
        gains = merit(tried)
        order = np.lexsort((-gains, owners))
        best = order[np.searchsorted(owners[order], np.arange(len(moving)))]
        is_better = gains[best] > merits[moving] + 0.5
        is_settled[moving] = ~is_better
        blocks[moving[is_better]], merits[moving[is_better]] = tried[best[is_better]], gains[best[is_better]]
    order = np.argsort(-merits, kind="stable")
    return blocks[order]
