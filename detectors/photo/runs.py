"""Straight runs of edgels, and the lines that fit them."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import ndimage

from ..arrays import Floats
from .edgels import Edgels

Indices = NDArray[np.intp]

_SECTORS = 8  # of direction; each is two steps wide, so that no line lies on the border of both of its sectors
_BEND = 1.2  # pixels from its chord at which a run is cut
_SPLITS = 4


class Fits(NamedTuple):
    """A line for each label."""

    middles: Floats
    directions: Floats
    along: Floats  # for each point, from its line's middle
    across: Floats

    def ends(self, labels: Indices) -> Floats:
        reach = np.zeros((2, len(self.middles)))
        np.minimum.at(reach[0], labels, self.along)
        np.maximum.at(reach[1], labels, self.along)
        return self.middles[:, None] + reach.T[..., None] * self.directions[:, None]


def fit_lines(points: Floats, labels: Indices, weights: Floats) -> Fits:
    total = np.bincount(labels, weights)
    middles = np.column_stack([np.bincount(labels, weights * column) / total for column in points.T])
    x, y = (points - middles[labels]).T
    angles = np.arctan2(np.bincount(labels, weights * 2 * x * y), np.bincount(labels, weights * (x * x - y * y))) / 2
    directions = np.column_stack([np.cos(angles), np.sin(angles)])
    cos, sin = directions[labels].T
    return Fits(middles, directions, x * cos + y * sin, y * cos - x * sin)


def _regions(edgels: Edgels, shape: tuple[int, ...]) -> Indices:
    """Burns' support regions: edgels that touch and share a sector. Each goes to the larger of its two."""
    steps = (edgels.angles * (_SECTORS / np.pi) + 0.5).astype(int) % _SECTORS
    labels, sizes = np.zeros((2, len(steps)), np.intp)
    for sector in range(_SECTORS):
        members = np.flatnonzero((steps == sector) | (steps == (sector + 1) % _SECTORS))
        mask = np.zeros(shape, bool)
        mask.ravel()[edgels.cells[members]] = True
        regions = ndimage.label(mask, np.ones((3, 3)))[0].ravel()[edgels.cells[members]]
        size = np.bincount(regions)[regions]
        larger = size > sizes[members]
        labels[members[larger]], sizes[members[larger]] = regions[larger] * _SECTORS + sector, size[larger]
    return labels


def _without_short(members: Indices, labels: Indices, least: int) -> tuple[Indices, Indices]:
    long = np.bincount(labels) >= least
    return members[long[labels]], (np.cumsum(long) - 1)[labels[long[labels]]]


def straight_runs(edgels: Edgels, shape: tuple[int, ...], least: int) -> tuple[Indices, Indices]:
    """The edgels that lie in runs of at least `least`, and the run of each."""
    members, labels = _without_short(np.arange(len(edgels.cells)), _regions(edgels, shape), least)
    for _ in range(_SPLITS):
        if not len(members):
            break
        fits = fit_lines(edgels.points[members], labels, np.ones(len(members)))
        order = np.argsort(labels * 2.0 * sum(shape) + fits.along)
        members, labels, along, across = members[order], labels[order], fits.along[order], fits.across[order]
        stops = np.cumsum(np.bincount(labels))
        starts = np.append(0, stops[:-1])
        first, last = starts[labels] + 1, stops[labels] - 2  # the very ends curl round corners
        slope = (across[last] - across[first]) / np.maximum(along[last] - along[first], 1)
        bend = np.abs(across - across[first] - slope * (along - along[first]))
        cuts = (bend > _BEND) & (bend == np.maximum.reduceat(bend, starts)[labels])
        if not cuts.any():
            break
        members, labels = _without_short(members, labels + np.cumsum(cuts), least)
    return members, labels
