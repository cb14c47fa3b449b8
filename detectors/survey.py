"""How far a scan can be trusted, judged from a few of its surfaces before any is kept.

Noise measured within a small patch misses what real sensors add: errors that neighbouring points share, which bend a
whole wall. Only a whole surface shows them.
"""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from .arrays import Floats, Ints
from .cloud import LEAST_NOISE, LINKS, Cloud
from .compiled import lean_kernel
from .flooding import EXACT, FREE, INLIER_SIGMAS, draw
from .growth import grow
from .regions import Region, Segmentation, Trust
from .samples import mean_noise, thinness
from .seeds import seed_at
from .shapes.kinds import distance
from .shapes.shape import PLANE, Shape
from .vectors import row

_SEEDS, _READ_POINTS = 16, 1000
_PLACES = (0.5 + 0.618034 * np.arange(_SEEDS)) % 1  # any first few are spread over the cloud
_POLLS = 4
_MOST_SCATTER = 4.0


class _Reading(NamedTuple):
    scatter: float
    sigma: float  # the same, as a length
    coherence: float
    weight: float


def coherence(cloud: Cloud, shape: Shape, members: Ints) -> float:
    """The correlation between residuals a cell or two apart: 0 where errors are independent."""
    return _coherence(cloud, shape, members, *np.zeros((2, len(cloud.centers) + 1)))


@lean_kernel
def _coherence(cloud: Cloud, shape: Shape, members: Ints, sums: Floats, counts: Floats) -> float:
    squares = products = pairs = 1e-9
    stride = len(members) // 30_000 + 1
    for i in range(0, len(members), stride):
        cell = cloud.cell_of[members[i]]
        residual = distance(shape, row(cloud.points, members[i])) / cloud.noise[cell]
        sums[cell], counts[cell], squares = sums[cell] + residual, counts[cell] + 1, squares + residual * residual
    for i in range(0, len(members), stride):
        cell = cloud.cell_of[members[i]]
        for slot in range(LINKS // 3, LINKS):  # the nearest cells may be the other half of the same slab of noise
            products += sums[cell] / counts[cell] * sums[cloud.links[cell, slot]]
            pairs += counts[cloud.links[cell, slot]]
    return products / pairs / max(squares * stride / len(members), 0.01)


def survey(cloud: Cloud, order: Ints) -> Trust:
    """Read a few surfaces, from cells early in the `order`. Lowers the cloud's noise if they show it to be too high."""
    for _ in range(_POLLS):
        votes = _poll(cloud, order)
        if not len(votes):
            break
        scatters, sigmas, coherences, weights = votes.T
        exact = scatters < 2 * EXACT
        # A terrace of rounded depth is exact too, but small.
        if exact.mean() >= 0.5 or np.mean(exact & (weights**2 > 4 * _READ_POINTS)) >= 0.25:
            if trust := _beside_exact_surfaces(cloud, order):
                return trust
            sigma = float(np.median(sigmas[exact]))
            if sigma < 0.1 * np.median(_least_noise(cloud)):
                _limit_noise(cloud, 0.0)
                return Trust(exact=True)
            _limit_noise(cloud, 1.1 * sigma)  # the fit is as close as can be told against so high a noise
        elif np.mean(~exact & (scatters < 0.55)) >= 0.25 and _weighted_median(coherences, weights) < 0.1:
            _limit_noise(cloud, 1.1 * float(np.median(sigmas)))  # the patches took thin walls or edges for noise
            return Trust()
        else:
            return _trust(votes)
    return Trust(warp=1.0)


def _trust(votes: Floats) -> Trust:
    scatters, _, coherences, weights = votes.T
    scatter = float(np.median(scatters))
    warp = max((_weighted_median(coherences, weights) - 0.03) / 0.06, (scatter - 1.15) / 0.15)
    return Trust(min(max(scatter, 1.0), _MOST_SCATTER), min(max(warp, 0.0), 1.0), noisy=True)


def _beside_exact_surfaces(cloud: Cloud, order: Ints) -> Trust | None:
    """The trust of the noisy part, if there is one: levelled ground, or a drawing, may lie beside a scan."""
    noisy = order[((cloud.noise > 3 * _least_noise(cloud)) & (cloud.roughness > 0.3 * cloud.noise))[order]]
    votes = _poll(cloud, noisy) if len(noisy) > 0.02 * len(order) else np.empty(0)
    if len(votes) < 3 or np.mean(votes[:, 0] > 0.55) < 0.75:
        return None
    sigma = float(np.median(votes[:, 1]))
    rough = cloud.roughness > 0.5 * sigma  # their blocks' noise was measured on the exact surfaces
    cloud.noise[rough] = np.maximum(cloud.noise[rough], sigma)
    return replace(_trust(votes), noisy=False)


def _poll(cloud: Cloud, order: Ints) -> Floats:
    """A `_Reading` in each row. A surface has one for each seed that falls on it."""
    trial = Segmentation(cloud, Trust())
    found: list[_Reading] = []
    votes: list[_Reading] = []
    cells = np.sort(order[: len(order) // 3 + 1])
    for cell in cells[(_PLACES * len(cells)).astype(int)].tolist():
        if len(votes) >= _SEEDS // 2 and all(abs(one.scatter - 1) < 0.2 and one.coherence < 0.03 for one in votes):
            break  # plain Gaussian noise
        label = trial.claims.owner[cloud.start[cell] : cloud.start[cell + 1]].max()
        if label == FREE and (reading := _read(trial, cell)):
            label = len(found)
            found.append(reading)
        if label != FREE:
            votes.append(found[label])
    return np.array(votes)


def _least_noise(cloud: Cloud) -> Floats:
    return np.maximum(cloud.rounding, LEAST_NOISE * cloud.spacing)


def _limit_noise(cloud: Cloud, sigma: float) -> None:
    np.minimum(cloud.noise, np.maximum(_least_noise(cloud), sigma), out=cloud.noise)


def _read(trial: Segmentation, cell: int) -> _Reading | None:
    """What the surface at the cell shows, unless it is too small or too thick to be one."""
    trial.trust = Trust(scatter=2.0)
    seed = seed_at(trial, cell, curved=True)
    trial.trust = Trust()
    grown = seed and grow(trial, cell, seed, _following, _READ_POINTS)
    if not grown or len(grown.members) < min(100, len(trial.cloud.points) / 20):
        return None
    scatter, sample = grown.region.scatter, draw(trial.cloud, grown.members, 256)
    if thinness(sample, scatter) < (8 if scatter > 1.25 else 2):
        return None
    grown = grow(
        trial,
        cell,
        grown.region,
        lambda region: min(_following(region), 2 * INLIER_SIGMAS * scatter),
        15 * _READ_POINTS,
    )
    if not grown:
        return None
    whole = len(grown.members) >= (2 if grown.region.shape.kind == PLANE else 12) * _READ_POINTS
    if grown.peeling > 0.7 and not whole:
        return None
    region, members, _ = grown
    trial.add(region, members)
    return _Reading(
        scatter, scatter * mean_noise(sample), coherence(trial.cloud, region.shape, members), math.sqrt(len(members))
    )


def _following(region: Region) -> float:
    return INLIER_SIGMAS * min(1.2 * region.scatter, 1.5 * _MOST_SCATTER)


def _weighted_median(values: Floats, weights: Floats) -> float:
    order = np.argsort(values)
    return float(values[order[np.searchsorted(np.cumsum(weights[order]), weights.sum() / 2)]])
