"""Finding the primitives in a picture, and transferring their normals to it."""

from typing import NamedTuple

import numpy as np

from ...arrays import Singles
from .grids import Shape, resized
from .hog import SIDE, windows

MARGIN = SIDE  # of context on each side of a patch, in cells
CONTEXT = SIDE + 2 * MARGIN
_PATCH = np.s_[..., MARGIN:-MARGIN, MARGIN:-MARGIN, :]
_DETECTIONS = 0.6  # for each window, on average
_OFFSETS = np.hypot(*np.indices((CONTEXT, CONTEXT)) - (CONTEXT - 1) / 2)
_NEARNESS = np.exp(-((_OFFSETS / SIDE) ** 2)).astype(np.float32)[..., None]


class Primitives(NamedTuple):
    detectors: Singles  # (n, SIDE, SIDE, CHANNELS)
    biases: Singles  # with these, a score is the log odds that the patch has the canonical form
    contexts: Singles  # (n, CONTEXT, CONTEXT, 3): the instances' mean normals, which are short where they disagree

    @property
    def forms(self) -> Singles:
        return self.contexts[_PATCH]


class Votes(NamedTuple):
    """Each is (rows, columns, 4): a weighted sum of normals, and the sum of the weights."""

    sparse: Singles
    dense: Singles


def transfer(primitives: Primitives, pyramid: list[Singles], shape: Shape) -> Votes:
    """The best detections vote with their canonical forms (sparse), and with the contexts around those (dense)."""
    detectors = primitives.detectors.reshape(len(primitives.biases), -1)
    ballots = np.concatenate([primitives.contexts, np.ones_like(primitives.contexts[..., :1])], axis=-1)
    votes = np.zeros((2, *shape, 4), np.float32)
    for level in pyramid:
        patches = windows(level)
        scores = patches.reshape(-1, detectors.shape[1]) @ detectors.T + primitives.biases
        count = max(int(_DETECTIONS * len(scores)), 1)
        best = np.sort(np.argpartition(-scores.ravel(), count - 1)[:count])
        weights = (0.5 + np.tanh(scores.flat[best] / 2) / 2) ** 2
        sparse, dense = np.zeros((2, *np.add(level.shape[:2], 2 * MARGIN), 4), np.float32)
        for row, column, found, weight in zip(
            *np.unravel_index(best, (*patches.shape[:2], len(detectors))), weights, strict=True
        ):
            place, ballot = np.s_[row : row + CONTEXT, column : column + CONTEXT], weight * ballots[found]
            sparse[place][_PATCH] += ballot[_PATCH]
            dense[place] += ballot * _NEARNESS
        votes += resized(np.stack([sparse[_PATCH], dense[_PATCH]]), shape)
    return Votes(*votes)
