"""The distance between a level and its source, both ways."""

from typing import NamedTuple

import numpy as np

from ...detectors.arrays import Floats
from .nearest import match
from .surface import FOR_MEAN, Surface

_FOR_TYPICAL = 600  # samples of each
_PER_TRIANGLE, _FEWEST = 5, 3000
_BIAS, _KNEE = 3, 12  # times the typical error
_LEAST_KNEE = 0.002
_LEAST = 1e-8  # keeps a ratio to the typical error finite


class Scales(NamedTuple):
    """What collapses, flips and fitting all minimise: a gap g costs g (1 + g / knee)."""

    typical: float  # the mean distance
    bias: float  # see `Probe`
    knee: float


def scales_of(source: Surface, level: Surface) -> Scales:
    typical = _sampled(source, level, _FOR_TYPICAL)[0] + _LEAST
    return Scales(typical, (_BIAS * typical) ** 2, max(_KNEE * typical, _LEAST_KNEE))


def sample_count(level: Surface) -> int:
    """How many samples of the source it takes to judge a change of the level."""
    return max(_PER_TRIANGLE * len(level), _FEWEST)


def _sampled(source: Surface, level: Surface, count: int) -> tuple[float, float]:
    mean = largest = 0.0
    for one, other in ((source, level), (level, source)):
        samples = one.samples(count)
        distances = match(other.tree, samples.points).distances
        mean, largest = mean + float(np.average(distances, weights=samples.weights)) / 2, max(largest, distances.max())
    return mean, largest


def errors(source: Surface, level: Surface) -> tuple[float, float]:
    """The mean and the largest."""
    mean, largest = _sampled(source, level, FOR_MEAN)
    return mean, float(strays(source, level, largest)[1].max(initial=largest))


def strays(source: Surface, level: Surface, limit: float) -> tuple[Floats, Floats]:
    """The probes of either surface that are farther than `limit` from the other, and their distances."""
    points = np.vstack([source.probes, level.probes])
    pairs = (source, level), (level, source)
    distances = np.concatenate([match(other.tree, one.probes, enough=limit).distances for one, other in pairs])
    return points[distances > limit], distances[distances > limit]
