"""The edges of many blocks at once: where the camera sees them, and how well the picture bears them out."""

from itertools import product
from typing import NamedTuple

import numpy as np

from ...arrays import Flags, Floats, Ints, Singles
from ..view import View
from .blocks import EYE, FAR, HEADING, TOP, axes_of
from .evidence import CELL, CLAIMED, FULL, Evidence, turns_of

# An edge runs along one axis, where two sides meet.
ALONG = np.repeat(np.arange(3), 4)
MEETING = np.array([pair for a, b in ((2, 4), (0, 4), (0, 2)) for pair in product((a, a + 1), (b, b + 1))])
IS_UPRIGHT, IS_LOW, IS_HIGH = ALONG == 2, MEETING[:, 1] == 4, MEETING[:, 1] == 5
_MARGIN = 5  # pixels of the picture's border, where no segments are found
_THINNEST = 4.0  # pixels: the edges of a thinner face are one in the picture


class Edges(NamedTuple):
    owners: Ints  # twelve times the number of the block, plus that of the edge
    starts: Singles  # (3, n): x, y and inverse depth
    spans: Singles

    @property
    def ends(self) -> Floats:
        return np.stack([self.starts[:2].T, (self.starts + self.spans)[:2].T], axis=1).astype(np.float64)


class Tally(NamedTuple):
    """(blocks, 12), in pixels."""

    seen: Floats  # neither hidden nor claimed
    borne: Floats


def offsets_of(blocks: Floats) -> Floats:
    """(n, 6): where each side is, from the camera."""
    return np.column_stack([blocks[:, :4], np.full(len(blocks), -EYE), blocks[:, TOP] - EYE])


def open_sides(blocks: Floats, view: View) -> Flags:
    """(n, 6): the sides of boxes that face the camera."""
    offsets = offsets_of(blocks)
    low, high = offsets[:, ::2], offsets[:, 1::2]
    least = (high - low)[:, [[1, 2], [0, 2], [0, 1]]].min(axis=2).repeat(2, axis=1)
    distances = np.square(low + high).sum(axis=1, keepdims=True) / 4
    return offsets * np.tile([1, -1], 3) * least * view.focal > _THINNEST * distances / 2


def edges_of(blocks: Floats, view: View, *, within: bool = False) -> Edges:
    """Those that are in the frame, cut at its border."""
    offsets = offsets_of(blocks).astype(np.float32)
    if within:
        is_seen = (np.abs(blocks[:, [0, 1, 2, 3, HEADING, TOP]]) < FAR)[:, MEETING].all(axis=2)
    else:
        is_seen = open_sides(blocks, view)[:, MEETING].any(axis=2)
    owners = np.flatnonzero(is_seen).astype(np.int32)
    number, edge = np.divmod(owners, 12)
    images = (axes_of(blocks) @ view.matrix.T).astype(np.float32).reshape(-1, 3).T  # of each block's axes

    def reaching(sides: Ints) -> Singles:
        return images.take(3 * number + sides // 2, axis=1) * offsets.take(6 * number + sides)

    start = reaching(MEETING[edge, 0]) + reaching(MEETING[edge, 1])
    first, last = start + reaching(2 * ALONG[edge]), start + reaching(2 * ALONG[edge] + 1)
    right, bottom = np.subtract(view.size, 1 + _MARGIN)
    frame = np.array([[1, 0, -_MARGIN], [0, 1, -_MARGIN], [-1, 0, right], [0, -1, bottom]], np.float32)
    before, after = frame @ first, frame @ last
    with np.errstate(all="ignore"):
        crossings = before / (before - after)
        enter, leave = ((before < 0) * crossings).max(axis=0), np.where(after < 0, crossings, 1).min(axis=0)
    kept = np.flatnonzero((enter < leave) & (np.maximum(before, after).min(axis=0) > 0))
    first, span = first.take(kept, axis=1), (last - first).take(kept, axis=1)
    start, end = (_divided(first + span * share[kept]) for share in (enter, leave))
    return Edges(owners[kept], start, end - start)


def _divided(points: Singles) -> Singles:
    inverse = 1 / np.maximum(points[2], 1e-3)
    return np.stack([points[0] * inverse, points[1] * inverse, inverse])


def tallied(blocks: Floats, evidence: Evidence, samples: int, *, within: bool = False) -> Tally:
    owners, starts, spans = edges_of(blocks, evidence.view, within=within)
    shares = ((np.arange(samples, dtype=np.float32) + 0.5) / samples)[:, None]
    x, y = ((starts[axis] + 0.5 + shares * spans[axis]).astype(np.int32) for axis in (0, 1))
    _, height, width = evidence.support.shape
    support = evidence.support.take((turns_of(spans[0], spans[1]) * height + y) * width + x, mode="clip")
    is_seen = support != CLAIMED
    if (nearness := evidence.nearness) is not None:
        nearest = nearness.take(y // CELL * nearness.shape[1] + x // CELL, mode="clip")
        is_seen &= nearest < starts[2] + shares * spans[2]
    steps = np.hypot(spans[0], spans[1]) / samples
    seen, borne = np.zeros((2, len(blocks), 12))
    seen.flat[owners] = is_seen.sum(axis=0, dtype=np.int16) * steps
    borne.flat[owners] = (support * is_seen).sum(axis=0, dtype=np.int16) * steps / FULL
    return Tally(seen, borne)
