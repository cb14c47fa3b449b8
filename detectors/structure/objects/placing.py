"""First guesses: each way to lay an example's anchor on one of the scan, so that the example rests on something."""

from typing import NamedTuple

import numpy as np

from ...arrays import Flags, Floats, Ints
from .anchors import Anchors
from .training import Example

_QUARTERS = [np.linalg.matrix_power([[0, 1, 0], [-1, 0, 0], [0, 0, 1]], count) for count in range(4)]
_TURNS = np.array([quarter * flip for quarter in _QUARTERS for flip in ([1, 1, 1], [1, -1, -1])], float)
_UPRIGHT = np.cos(np.radians(30))
_STRETCH = 3.0  # the most, in standard deviations
_SEEN = (0.3, 6.0)  # the least and most of an anchor's side that the scan's may be: hidden, or one with its neighbours
_FLUSH = np.array([[a, b] for a in (0, -1, 1) for b in (0, -1, 1)])  # along each side: stretched, or flush with an end
_ALIKE = 0.1  # metres: for a smaller difference of sides, stretching is enough
_ABOVE, _SUNK = 0.12, 0.3  # metres from the ground to the lowest corner of the bounds of an overturned example


class Placements(NamedTuple):
    axes: Floats  # (n, 3, 3): the example's, in the scan
    centers: Floats
    stretches: Floats  # (n, 3)
    grounds: Floats  # the height of what each rests on; NaN if that was not seen
    anchors: Ints  # of the scan

    @property
    def is_upright(self) -> Flags:
        return self.axes[:, 2, 2] > 0.99

    def joined(self, *others: "Placements") -> "Placements":
        return Placements(*map(np.concatenate, zip(self, *others, strict=True)))

    def taken(self, rows: np.ndarray) -> "Placements":
        return Placements(*(column[rows] for column in self))


def placements_of(example: Example, anchors: Anchors, resting: Ints, grounds: Floats) -> Placements:
    """`resting` has the scan's anchors, each once for each of the `grounds` that it may be above."""
    own_axes = (_TURNS @ example.anchors.axes[:, None]).reshape(-1, 3, 3)
    own_sizes = (np.abs(_TURNS[:, :2, :2]) @ example.anchors.sizes[:, None, :, None]).reshape(-1, 2)
    ratios = anchors.sizes[resting, None] / own_sizes
    pairs, turns = np.nonzero(((ratios > _SEEN[0]) & (ratios < _SEEN[1])).all(axis=2))
    gaps = anchors.sizes[resting[pairs]] - own_sizes[turns]
    is_upright = np.einsum("ij,ij->i", own_axes[turns, :, 2], anchors.axes[resting[pairs], :, 2]) > _UPRIGHT
    may_slide = (np.abs(gaps) > _ALIKE) & is_upright[:, None]
    rows, ways = np.nonzero((may_slide[:, None] | (_FLUSH == 0)).all(axis=2))
    pairs, turns, gaps, is_upright, flush = pairs[rows], turns[rows], gaps[rows], is_upright[rows], _FLUSH[ways]

    theirs, own, grounds = resting[pairs], turns // len(_TURNS), grounds[pairs]
    axes = own_axes[turns].transpose(0, 2, 1) @ anchors.axes[theirs]
    axes[is_upright] = _levelled(axes[is_upright])
    limits = np.exp(_STRETCH * example.latitude)
    logs = np.log(ratios[pairs, turns]) * (flush == 0)
    stretches = np.exp(np.einsum("ij,ijk->ik", logs, own_axes[turns, :2] ** 2)).clip(1 / limits, limits)
    centers = anchors.centers[theirs] + np.einsum("ij,ijk->ik", flush * gaps / 2, anchors.axes[theirs, :2])
    centers -= np.einsum("ij,ijk->ik", example.anchors.centers[own] * stretches, axes)

    stands = is_upright & np.isfinite(grounds)
    own_tops = example.anchors.centers[:, 2] + example.anchors.rises + example.size[2] / 2
    heights = ((anchors.centers[:, 2] + anchors.rises)[theirs] - grounds) / own_tops[own].clip(0.01)
    stretches[stands, 2] = heights[stands]
    centers[stands, 2] = (grounds + heights * example.size[2] / 2)[stands]
    clearances = centers[:, 2] - (np.abs(axes[:, :, 2]) * stretches) @ example.size / 2 - grounds
    is_possible = (stretches[:, 2] >= 1 / limits[2]) & (stretches[:, 2] <= limits[2])
    is_possible &= ~((clearances > _ABOVE) | (clearances < -_SUNK))
    return Placements(axes, centers, stretches, grounds, theirs).taken(is_possible)


def _levelled(axes: Floats) -> Floats:
    headings = np.arctan2(axes[:, 0, 1] - axes[:, 1, 0], axes[:, 0, 0] + axes[:, 1, 1])
    cosines, sines, zeros = np.cos(headings), np.sin(headings), np.zeros(len(axes))
    return np.array([[cosines, sines, zeros], [-sines, cosines, zeros], [zeros, zeros, zeros + 1]]).transpose(2, 0, 1)
