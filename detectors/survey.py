"""How far a scan can be trusted, judged from a few of its surfaces before any is kept.

Noise measured within a small patch misses what real sensors add: errors that neighbouring points share, which bend a
whole wall. Only a whole surface shows them.
"""

import math
from typing import NamedTuple

import numpy as np

from .arrays import Floats, Ints
from .cloud import LEAST_NOISE, Cloud
from .compiled import lean_kernel
from .fitting import refine
from .flooding import FREE, INLIER_SIGMAS, draw
from .growth import grow
from .regions import Region, Segmentation, Trust
from .samples import PRECISION, principal_axes
from .seeds import flattest_first, seed_at
from .shapes.kinds import distance
from .shapes.shape import Shape
from .vectors import row

_SEEDS = 12
_MOST_SCATTER = 4.0


class _Reading(NamedTuple):
    scatter: float
    coherence: float
    weight: float


@lean_kernel
def coherence(cloud: Cloud, shape: Shape, members: Ints) -> float:
    """The correlation between the residuals of points in one cell: 0 where errors are independent."""
    products = squares = 0.0
    for i in range(1, len(members), len(members) // 4000 + 1):
        cell = cloud.cell_of[members[i]]
        if cell == cloud.cell_of[members[i - 1]]:
            a = distance(shape, row(cloud.points, members[i])) / cloud.noise[cell]
            b = distance(shape, row(cloud.points, members[i - 1])) / cloud.noise[cell]
            products += a * b
            squares += max((a * a + b * b) / 2, 0.01)
    return products / squares if squares else 0.0


def survey(cloud: Cloud, order: Ints) -> Trust:
    """Grow a few surfaces, from cells early in the `order`, with a band that follows their scatter wherever it goes."""
    trial = Segmentation(cloud, Trust())
    found: list[_Reading] = []
    votes: list[_Reading] = []
    cells = np.sort(order[: len(order) // 3 + 1])
    for cell in cells[np.linspace(0, len(cells) - 1, _SEEDS).astype(int)].tolist():
        label = trial.claims.owner[cloud.start[cell] : cloud.start[cell + 1]].max()
        if label == FREE and (reading := _read(trial, cell)):
            label = len(found)
            found.append(reading)
        if label != FREE:
            votes.append(found[label])
    if not votes:
        return Trust()
    scatters, coherences, weights = np.array(votes).T
    scatter = _weighted_median(scatters, weights)
    if scatter < 0.4:  # the patches took thin walls or tight curves for noise
        ceiling = np.maximum(cloud.rounding, np.maximum(2 * scatter * np.median(cloud.noise), LEAST_NOISE * cloud.spacing))
        np.minimum(cloud.noise, ceiling, out=cloud.noise)
    exact = np.median(cloud.noise / cloud.spacing) < 10 * LEAST_NOISE and scatter < 0.4
    warp = 0.0 if exact else (_weighted_median(coherences, weights) - 0.04) / 0.08
    return Trust(min(max(scatter, 1.0), _MOST_SCATTER), min(max(warp, 0.0), 1.0), bool(exact))


def _read(trial: Segmentation, cell: int) -> _Reading | None:
    """What the surface at the cell shows, unless it is too small or too thick to be one."""
    trial.trust = Trust(scatter=2.0)
    seed = seed_at(trial, cell, curved=True)
    trial.trust = Trust()
    grown = seed and grow(trial, cell, seed, _following)
    if not grown or len(grown.members) < 100:
        return None
    region, members, misses = grown
    sample = draw(trial.cloud, members, 256)
    thinness = principal_axes(sample)[2][1] * sample[PRECISION].mean() / region.scatter
    if thinness < 12 or misses > 0.15 * len(members):
        return None
    trial.add(region, members)
    scatter = refine(region.shape, draw(trial.cloud, members[:1500], 256), 4)[1]
    return _Reading(scatter, coherence(trial.cloud, region.shape, members), math.sqrt(len(members)))


def _following(region: Region) -> float:
    return INLIER_SIGMAS * min(1.2 * region.scatter, 1.5 * _MOST_SCATTER)


def _weighted_median(values: Floats, weights: Floats) -> float:
    order = np.argsort(values)
    return float(values[order[np.searchsorted(np.cumsum(weights[order]), weights.sum() / 2)]])
