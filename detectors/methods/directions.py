"""Bins of about equal area on the sphere of unoriented directions."""

import numpy as np

from ..arrays import Floats, Ints


class Ball:
    """Rings of latitude over the upper half of the sphere, each cut into bins about as wide as they are high."""

    def __init__(self, rings: int) -> None:
        self.step = np.pi / 2 / rings  # the angle across a bin
        polar = (np.arange(rings) + 0.5) * self.step
        self._counts = np.ceil(4 * rings * np.sin(polar)).astype(np.int32)
        self._firsts = np.cumsum(self._counts) - self._counts
        ring = np.repeat(np.arange(rings), self._counts)
        azimuth = 2 * np.pi * (np.arange(len(ring)) - self._firsts[ring] + 0.5) / self._counts[ring]
        reach = np.sin(polar[ring])
        self.centers = np.column_stack([reach * np.cos(azimuth), reach * np.sin(azimuth), np.cos(polar[ring])])

    def bins(self, directions: Floats) -> Ints:
        """The bin of each unit direction along the last axis. Opposite directions share one."""
        x, y, z = np.moveaxis(directions * np.copysign(1, directions[..., 2:]), -1, 0)
        ring = np.minimum(np.arccos(np.minimum(z, 1)) / self.step, len(self._counts) - 1).astype(np.int32)
        counts = self._counts[ring]
        return self._firsts[ring] + np.floor(np.arctan2(y, x) / (2 * np.pi) * counts).astype(np.int32) % counts


def principal_directions(directions: Floats) -> Floats:
    """Rows: the direction that these are most nearly square to, the one between, and their unoriented mean."""
    return np.linalg.eigh(directions.T @ directions)[1].T
