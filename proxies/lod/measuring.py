"""The distance between a level and its source, both ways."""

import numpy as np

from ...detectors.arrays import Floats
from .nearest import match
from .surface import Surface

_FOR_TYPICAL, _FOR_MEAN = 600, 12_000  # samples of each
_LEAST = 1e-8  # keeps a ratio to the typical error finite


def _distances(source: Surface, level: Surface, count: int) -> Floats:
    pairs = (source, level), (level, source)
    return np.concatenate([match(other.tree, one.samples(count).points).distances for one, other in pairs])


def typical_error(source: Surface, level: Surface) -> float:
    """A rough mean."""
    return float(_distances(source, level, _FOR_TYPICAL).mean()) + _LEAST


def errors(source: Surface, level: Surface) -> tuple[float, float]:
    """The mean and the largest."""
    distances = _distances(source, level, _FOR_MEAN)
    return float(distances.mean()), float(max([distances.max(), *strays(source, level, distances.max())[1]]))


def strays(source: Surface, level: Surface, limit: float) -> tuple[Floats, Floats]:
    """The probes of either surface that are farther than `limit` from the other, and their distances."""
    points = np.vstack([source.probes, level.probes])
    pairs = (source, level), (level, source)
    distances = np.concatenate([match(other.tree, one.probes, enough=limit).distances for one, other in pairs])
    return points[distances > limit], distances[distances > limit]
