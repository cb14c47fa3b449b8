"""Whether a picture's edges are those of a built scene, and if not, why."""

import numpy as np
from numpy.typing import NDArray

from .evidence import Evidence
from .guesses import Matches

_FEWEST = 4  # segments: one for each unknown
_LONG = 0.05  # of the longer side; leaves and hair give shorter segments
_LEAST = 0.3  # of long segments in all, and again outside the commonest direction
_BLANK = 12.0  # the standard deviation of a blank picture, in levels
_CHANCE = 1.2  # the gain for each unit of weight that clutter reaches


def lack_of_edges(picture: NDArray[np.uint8], evidence: Evidence) -> str | None:
    if len(evidence.lengths) >= _FEWEST and evidence.lengths[evidence.lengths > _LONG].sum() >= _LEAST:
        return None
    if picture[::4, ::4].std(axis=(0, 1)).max() < _BLANK:
        return "too little structure: the picture is nearly blank"
    return "too little structure: there are too few long straight edges, as with a bare wall, noise or foliage"


def lack_of_order(found: Matches, evidence: Evidence) -> str | None:
    """Any reason to reject one guess."""
    gain = np.average(np.log1p(found.odds[0]), weights=evidence.weights)
    support = np.bincount(found.directions[0], found.beliefs[0] * evidence.lengths * (evidence.lengths > _LONG))
    across = support.sum() - support.max()
    if gain < _CHANCE:
        return "too little structure: the edges meet in no vanishing points, as with people or plants"
    if across < _LEAST:
        return "too little structure: the straight edges nearly all run one way"
    return None
