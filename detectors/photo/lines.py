"""The straight edges of a picture, as line segments."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from ..arrays import Floats, Singles
from .edgels import Edgels, find_edgels, halved, opponent_planes
from .runs import Indices, fit_lines, straight_runs

_LARGEST = 900  # a picture with a longer side is reduced
_LEVELS = ((1, 8), (2, 12), (4, 12))  # pixels to a cell, and the fewest edgels in a run
_SHORTEST = 12.0
_MOST_RUNS = 900
_GAP = 8.0  # cells that a segment may bridge, and a share of the shorter part's length besides
_GAP_SHARE = 0.25
_STRAY = 0.7  # of the parts' ends from the line that joins them
_FRAME = 0.02  # of the longer side: an edge that runs along a side, so near to it, is the picture's border


class Lines(NamedTuple):
    segments: Floats  # (n, 2, 2) in the picture's pixels, longest first
    roughness: Floats  # the RMS distance of each one's edgels from it
    pixel: float  # the size of the pixels that were worked on


def lengths_of(segments: Floats) -> Floats:
    return np.linalg.norm(segments[:, 1] - segments[:, 0], axis=1)


def cross(a: Floats, b: Floats) -> Floats:
    return a[..., 0] * b[..., 1] - a[..., 1] * b[..., 0]


def _runs(planes: Singles) -> tuple[Floats, Indices, Floats]:
    """Points, their runs and their weights. Coarser levels add the edges that are soft, or lost in noise."""
    points, runs, weights = np.empty((0, 2)), np.empty(0, np.intp), np.empty(0)
    for cell, least in _LEVELS:
        planes = halved(planes) if cell > 1 else planes
        if min(planes.shape[1:]) < 16:
            break
        edgels = find_edgels(planes)
        known = np.zeros(planes.shape[1:], bool)
        x, y = ((points + 0.5) / cell).astype(int).T
        for dx, dy in np.ndindex(3, 3):
            known[np.minimum(y + dy - 1, len(known) - 1), np.minimum(x + dx - 1, known.shape[1] - 1)] = True
        edgels = Edgels(*(field[~known.ravel()[edgels.cells]] for field in edgels))
        members, labels = straight_runs(edgels, known.shape, least)
        points = np.vstack([points, (edgels.points[members] + 0.5) * cell - 0.5])
        runs = np.append(runs, labels + runs.max(initial=-1) + 1)
        weights = np.append(weights, np.full(len(members), 1 / cell))
    return points, runs, weights


def _neighbours(ends: Floats, directions: Floats, cells: Floats) -> list[list[int]]:
    """Pairs of runs that may continue each other, the closest first."""
    lengths, middles = lengths_of(ends), ends.mean(axis=1)
    longest = np.argsort(-lengths, kind="stable")[:_MOST_RUNS]
    a, b = longest[np.array(np.nonzero(np.triu(np.abs(directions[longest] @ directions[longest].T) > 0.99, 1)))]
    apart = middles[b] - middles[a]
    gaps = np.abs(np.sum(apart * directions[a], axis=1)) - (lengths[a] + lengths[b]) / 2
    near = (gaps < _GAP * np.maximum(cells[a], cells[b]) + _GAP_SHARE * lengths[b]) & (
        np.abs(cross(apart, directions[a])) < 3
    )
    return np.column_stack([a, b])[near][np.argsort(gaps[near], kind="stable")].tolist()


def _joined(points: Floats, runs: Indices, weights: Floats) -> Indices:
    """The segment of each point. Runs are joined while one line passes the ends of all."""
    fits = fit_lines(points, runs, weights)
    ends = fits.ends(runs)
    z = points @ [1, 1j]  # as complex numbers, the mean square about the middle has twice the line's angle
    sums = np.zeros((len(ends), 3), complex)
    np.add.at(sums, runs, weights[:, None] * z[:, None] ** np.arange(3))
    cells = np.bincount(runs) / np.bincount(runs, weights)
    roughness = np.sqrt(np.bincount(runs, fits.across**2) / np.bincount(runs))
    slack = np.maximum(_STRAY * cells**0.75, 4 * roughness).tolist()
    tips = [[(tip, allowed) for tip in pair] for pair, allowed in zip((ends @ [1, 1j]).tolist(), slack, strict=True)]
    owners = np.arange(len(ends))
    for pair in _neighbours(ends, fits.directions, cells):
        a, b = owners[pair].tolist()
        if a == b:
            continue
        total, first, second = (sums[a] + sums[b]).tolist()
        middle = first / total
        direction = (second / total - middle**2) ** 0.5
        if all(abs(((tip - middle) / direction).imag * abs(direction)) < allowed for tip, allowed in tips[a] + tips[b]):
            sums[a] += sums[b]
            tips[a] += tips[b]
            owners[owners == b] = a
    return np.unique(owners, return_inverse=True)[1][runs]


def _fitted(points: Floats, labels: Indices, weights: Floats) -> tuple[Floats, Floats]:
    """Segments and their roughness. Edgels that a corner or a crossing edge has pulled aside count for little."""
    trust = weights
    for _ in range(3):
        fits = fit_lines(points, labels, trust)
        roughness = np.sqrt(np.bincount(labels, trust * fits.across**2) / np.bincount(labels, trust))
        trust = weights / (1 + (fits.across / (2 * roughness[labels] + 0.02)) ** 2)
    return fits.ends(labels), roughness


def _content(picture: NDArray[np.uint8]) -> Floats:
    """The first and last pixel inside any white or black bars."""
    corners = []
    for lines in (picture[::8, :, 1].T, picture[:, ::8, 1]):
        filled = np.flatnonzero((lines.min(axis=1) < 245) & (lines.max(axis=1) > 10))
        corners.append(filled[[0, -1]] if len(filled) else [0, len(lines) - 1])
    return np.array(corners, np.float64).T


def find_lines(picture: NDArray[np.uint8]) -> Lines:
    """The segments of a picture (h, w, 3), without those of its border."""
    pixel = math.ceil(max(picture.shape) / _LARGEST)
    if pixel > 1:
        picture = np.asarray(Image.fromarray(picture).reduce(pixel))
    points, runs, weights = _runs(opponent_planes(picture))
    if not len(points):
        return Lines(np.empty((0, 2, 2)), np.empty(0), pixel)
    for _ in range(2):  # what has been joined is longer, and bridges wider gaps
        runs = _joined(points, runs, weights)
    segments, roughness = _fitted(points, runs, weights)
    at_side = np.abs(segments[:, :, None] - _content(picture)).max(axis=1) < _FRAME * max(picture.shape)
    lengths = lengths_of(segments)
    at_side &= np.abs(np.diff(segments, axis=1)) < 0.06 * lengths[:, None, None]
    kept = np.flatnonzero((lengths >= _SHORTEST) & ~at_side.any(axis=(1, 2)))
    kept = kept[np.argsort(-lengths[kept], kind="stable")]
    return Lines((segments[kept] + 0.5) * pixel - 0.5, roughness[kept] * pixel, pixel)
