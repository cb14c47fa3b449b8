"""Segments as evidence of vanishing points. Lengths are in units of the picture's longer side, from its centre.

A segment runs towards a vanishing point, with an error in angle that follows Student's t, or is clutter of any angle.
"""

from collections.abc import Sequence
from itertools import combinations
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..arrays import Flags, Floats
from .junctions import Junction
from .lines import Lines, lengths_of

_PEAK = 0.4  # how much likelier than clutter a perfect segment would be, if its angle were known to one radian
_ASKEW = 0.003  # radians by which even the longest edge of a real room misses
_USUAL_LENGTH = 0.08  # a segment so long has a weight of 1
_RIM = 0.025  # a segment that ends so near to a side leaves the picture


class Evidence(NamedTuple):
    """The last axis of each array but `corners` runs over the segments, from the longest."""

    lines: Floats  # (3, n): homogeneous, with unit normals
    ends: Floats  # (2, 2, n)
    middles: Floats  # (2, n)
    lengths: Floats
    errors: Floats  # of their angles, at a noise of 1, which is a photograph's
    weights: Floats
    leaving: Flags  # whether they run out of the picture
    corners: NDArray[np.intp]  # (2, m): pairs that end at each other, and so are probably at right angles

    @classmethod
    def of(cls, found: Lines, junctions: Sequence[Junction], center: Floats, size: float) -> "Evidence":
        segments = (found.segments - center) / size
        ends, lengths, middles = segments.transpose(1, 2, 0), lengths_of(segments), segments.mean(axis=1).T
        dx, dy = (ends[1] - ends[0]) / lengths
        lines = np.array([-dy, dx, dy * middles[0] - dx * middles[1]])
        errors = np.hypot((0.4 * found.pixel + 2 * found.roughness) / size / lengths, _ASKEW)
        leaving = (np.abs(segments) > center / size - _RIM).any(axis=(1, 2))
        meeting = (sorted(one.segments) for one in junctions if one.kind in {"L", "Y", "arrow"})
        pairs = [pair for arms in meeting if len(set(arms)) == len(arms) for pair in combinations(arms, 2)]
        corners = np.array(sorted(pairs, key=max), np.intp).reshape(-1, 2).T
        return cls(lines, ends, middles, lengths, errors, np.sqrt(lengths / _USUAL_LENGTH), leaving, corners)

    def longest(self, count: int) -> "Evidence":
        cut = Evidence._make(field[..., :count] for field in self)
        return cut._replace(corners=self.corners[:, self.corners[1] < count])

    def misses(self, points: Floats) -> tuple[Floats, Floats]:
        """The sines (..., n) by which segments miss homogeneous points (..., 3), and the divisors that made them."""
        x, y, w = points[..., :1], points[..., 1:2], points[..., 2:]
        reach = np.sqrt((x - w * self.middles[0]) ** 2 + (y - w * self.middles[1]) ** 2) + 1e-9
        sines = points @ self.lines / reach
        sines[reach < np.abs(w) * (self.lengths / 2)] = 1  # no edge reaches its own vanishing point
        return sines, reach

    def odds(self, sines: Floats, noise: Floats | float) -> Floats:
        """Against being clutter."""
        errors = self.errors * noise
        return _PEAK / errors / (1 + (sines / errors) ** 2 / 3) ** 2
