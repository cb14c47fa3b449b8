"""The plane that covers the most segments. A plane is a unit normal and an offset, within the unit ball."""

import math

import numpy as np

from ...detectors.arrays import Floats, unsigned
from ...detectors.compiled import lean_kernel
from ...detectors.outlooks import axes_about
from ...detectors.vectors import dot, row
from .witnesses import Segments

_BINS = 256  # along the ball's diameter
_NEIGHBOURS = np.array([(0, 0), *((math.cos(turn), math.sin(turn)) for turn in np.arange(6) * math.pi / 3)])
_TILTS = 0.1 / 1.7 ** np.arange(8)  # radians
_VOTERS = 5000


def densest(segments: Segments, normals: Floats, bins: int = _BINS) -> Floats:
    """Each segment votes, along each normal, for the run of offsets that cover it."""
    votes = np.zeros((len(normals), bins + 1))
    widened = segments._replace(slacks=segments.slacks.clip(1 / bins))  # or a tight one could fall between two bins
    _vote(widened, np.ascontiguousarray(normals), votes)
    votes = votes.cumsum(axis=1)
    best, first = np.unravel_index(votes.argmax(), votes.shape)
    run = int(np.argmax(votes[best, first:] < votes[best, first]))  # the middle of a tie has room on both sides
    return np.append(normals[best], (first + (max(run, 1) - 1) / 2) * 2 / (bins - 1) - 1)


def refined(plane: Floats, segments: Segments) -> Floats:
    """Vote again among ever closer normals, and in finer bins. The result covers no less than the plane."""
    best, gaps = plane, segments.gaps(plane)
    for tilt in _TILTS:
        near = segments.only(np.flatnonzero(gaps < 0.01 + tilt / 2)[:_VOTERS])
        normals = np.column_stack([tilt * _NEIGHBOURS, np.ones(len(_NEIGHBOURS))]) @ axes_about(best[:3])
        other = densest(near, normals / np.linalg.norm(normals, axis=1, keepdims=True), 8 * _BINS)
        other_gaps = segments.gaps(other)
        if segments.weights @ (other_gaps <= 0) > segments.weights @ (gaps <= 0):
            best, gaps = other, other_gaps
    return best


@lean_kernel
def _vote(segments: Segments, normals: Floats, votes: Floats) -> None:
    """A run is noted at its two ends, and the caller sums along the offsets."""
    bins = votes.shape[1] - 1
    scale = (bins - 1) / 2
    for direction in range(len(normals)):
        normal = row(normals, direction)
        for index in range(len(segments.weights)):
            start, end = dot(row(segments.starts, index), normal), dot(row(segments.ends, index), normal)
            first = int((min(start, end) - segments.slacks[index] + 1) * scale + 1)
            stop = int((max(start, end) + segments.slacks[index] + 1) * scale + 1)
            weight = segments.weights[index] * (
                abs(dot(row(segments.normals, index), normal)) >= segments.facings[index]
            )
            votes[direction, unsigned(min(max(first, 0), bins))] += weight
            votes[direction, unsigned(min(max(stop, 0), bins))] -= weight
