"""The points that each primitive answers to."""

from collections.abc import Callable

import numpy as np

from ..arrays import Floats
from ..samples import FLOOR, PRECISION, ROWS, Sample, thinned
from ..shapes.kinds import residuals
from ..shapes.shape import shape_in
from ..working import Placement

ROUNDING = 1e-6  # in working units: what single precision leaves of a mesh's vertices
_MOST_POINTS = 1000

Judge = Callable[[Floats], np.ndarray]  # from shapes, to which of them are off their points


def sample_of(points: Floats, placement: Placement, most: int) -> Sample:
    points = points[:: len(points) // (4 * most) + 1]
    sample = np.zeros((ROWS, len(points)))
    sample[:3] = (points.T - np.array(placement[:3])[:, None]) / placement.size
    sample[PRECISION], sample[FLOOR] = 1.0, ROUNDING / 10
    return thinned(sample, most)


class Witnesses:
    """A few points of each primitive, which tell how much a move has cost it."""

    def __init__(self, owned: list[Floats], placement: Placement) -> None:
        self._samples = [sample_of(points, placement, _MOST_POINTS) for points in owned]

    def errors(self, shapes: Floats) -> Floats:
        """RMS distances, in working units."""
        distances = (residuals(shape_in(shapes, index), sample) for index, sample in enumerate(self._samples))
        return np.sqrt([own @ own / max(len(own), 1) for own in distances])

    def judge(self, limits: Floats) -> Judge:
        return lambda shapes: ~(self.errors(shapes) <= limits)
