"""The distance between a level and its source, both ways."""

import numpy as np

from ...detectors.arrays import Floats
from .nearest import match
from .surface import Surface

_FOR_TYPICAL, _FOR_MEAN = 600, 8000  # samples of each
_LEAST = 1e-8  # keeps a ratio to the typical error finite


def _sampled(source: Surface, level: Surface, count: int) -> tuple[float, float]:
    mean = largest = 0.0
    for one, other in ((source, level), (level, source)):
        samples = one.samples(count)
        distances = match(other.tree, samples.points).distances
        mean, largest = mean + float(np.average(distances, weights=samples.weights)) / 2, max(largest, distances.max())
    return mean, largest


def typical_error(source: Surface, level: Surface) -> float:
    """A rough mean."""
    return _sampled(source, level, _FOR_TYPICAL)[0] + _LEAST


def errors(source: Surface, level: Surface) -> tuple[float, float]:
    """The mean and the largest."""
    mean, largest = _sampled(source, level, _FOR_MEAN)
    return mean, float(strays(source, level, largest)[1].max(initial=largest))


def strays(source: Surface, level: Surface, limit: float) -> tuple[Floats, Floats]:
    """The probes of either surface that are farther than `limit` from the other, and their distances."""
    points = np.vstack([source.probes, level.probes])
    pairs = (source, level), (level, source)
    distances = np.concatenate([match(other.tree, one.probes, enough=limit).distances for one, other in pairs])
    return points[distances > limit], distances[distances > limit]
