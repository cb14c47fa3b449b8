"""The edges of many blocks at once: where the camera sees them, and how well the picture bears them out."""

from itertools import product
from typing import NamedTuple

import numpy as np

from ...arrays import Flags, Floats, Ints, Singles
from ..view import View
from .blocks import EYE, FAR, axes_of, offsets_of, sizes_of
from .evidence import CELL, CLAIMED, FULL, Evidence, turns_of

# An edge runs along one axis, where two sides meet.
ALONG = np.repeat(np.arange(3), 4)
MEETING = np.array([pair for a, b in ((2, 4), (0, 4), (0, 2)) for pair in product((a, a + 1), (b, b + 1))])
IS_LOW = MEETING[:, 1] == 4
EVIDENT = 20.0  # pixels of an edge that must be borne out for it to tell a distance
_MARGIN = 5  # pixels of the picture's border, where no segments are found
_INWARD = np.tile([[1], [-1]], (3, 1))
_THINNEST = 2.0  # pixels: the edges of a thinner face are one in the picture


class Edges(NamedTuple):
    numbers: Ints  # among the twelve
    owners: Ints  # the block of each
    starts: Singles  # (3, n): x, y and inverse depth
    spans: Singles

    @property
    def ends(self) -> Floats:
        return np.stack([self.starts[:2].T, (self.starts + self.spans)[:2].T], axis=1).astype(np.float64)


class Tally(NamedTuple):
    seen: Singles  # (12, blocks), in pixels: neither hidden nor claimed
    borne: Singles
    edges: Edges
    x: Ints  # (samples, edges)
    y: Ints
    lengths: Singles  # what each sample adds to `seen`


def open_sides(blocks: Floats, view: View) -> Flags:
    """(6, n): the sides of boxes that face the camera."""
    offsets, sizes = offsets_of(blocks), sizes_of(blocks)
    least = np.minimum(sizes[[1, 0, 0]], sizes[[2, 2, 1]]).repeat(2, axis=0)
    squared_distances = np.square(offsets[::2] + sizes / 2).sum(axis=0)
    return offsets * _INWARD * least > squared_distances * (_THINNEST / view.focal)


def edges_of(blocks: Floats, view: View, *, within: bool = False) -> Edges:
    """Those that are in the frame, cut at its border."""
    offsets, count = offsets_of(blocks).astype(np.float32), len(blocks)
    if within:
        is_seen = (np.abs(offsets) < FAR - EYE)[MEETING.T].all(axis=0)
    else:
        is_seen = open_sides(blocks, view)[MEETING.T].any(axis=0)
    # As homogeneous pixels: the step from the camera to each side.
    images = np.tensordot(view.matrix, axes_of(blocks), (1, 2)).astype(np.float32).transpose(0, 2, 1)
    steps = images.repeat(2, axis=1) * offsets
    base, owners = steps[:, MEETING[:, 0]] + steps[:, MEETING[:, 1]], np.flatnonzero(is_seen)
    first, last = ((base + steps[:, 2 * ALONG + end]).reshape(3, -1).take(owners, axis=1) for end in (0, 1))
    right, bottom = np.subtract(view.size, 1 + _MARGIN)
    frame = np.array([[1, 0, -_MARGIN], [0, 1, -_MARGIN], [-1, 0, right], [0, -1, bottom]], np.float32)
    before, after = frame @ first, frame @ last
    with np.errstate(all="ignore"):
        crossings = before / (before - after)
        enter, leave = ((before < 0) * crossings).max(axis=0), 1 - ((after < 0) * (1 - crossings)).max(axis=0)
    kept = np.flatnonzero((enter < leave) & (np.maximum(before, after).min(axis=0) > 0))
    first, span = first.take(kept, axis=1), (last - first).take(kept, axis=1)
    start, end = (_divided(first + span * share[kept]) for share in (enter, leave))
    return Edges(*np.divmod(owners[kept], max(count, 1)), start, end - start)


def _divided(points: Singles) -> Singles:
    inverse = 1 / np.maximum(points[2], 1e-3)
    return np.stack([points[0] * inverse, points[1] * inverse, inverse])


def tallied(blocks: Floats, evidence: Evidence, samples: int, *, within: bool = False) -> Tally:
    numbers, owners, starts, spans = edges = edges_of(blocks, evidence.view, within=within)
    shares = ((np.arange(samples, dtype=np.float32) + 0.5) / samples)[:, None]
    x, y = ((starts[axis] + 0.5 + shares * spans[axis]).astype(np.int32) for axis in (0, 1))
    _, height, width = evidence.support.shape
    support = evidence.support.take((turns_of(spans[0], spans[1]) * height + y) * width + x, mode="clip")
    is_seen = support != CLAIMED
    if (nearness := evidence.nearness) is not None:
        nearest = nearness.take(y // CELL * nearness.shape[1] + x // CELL, mode="clip")
        is_seen &= nearest < starts[2] + shares * spans[2]
    steps = np.hypot(spans[0], spans[1]) / samples
    seen, borne = np.zeros((2, 12, len(blocks)), np.float32)
    seen[numbers, owners] = is_seen.sum(axis=0, dtype=np.int16) * steps
    borne[numbers, owners] = (support * is_seen).sum(axis=0, dtype=np.int16) * steps / FULL
    return Tally(seen, borne, edges, x, y, is_seen * steps)
