"""Finding the primitives in a picture, and transferring their normals to it."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ...arrays import Singles
from .grids import Shape, resized, sigmoid
from .hog import SIDE, descriptors

MARGIN = SIDE  # of context on each side of a patch, in cells
CONTEXT = SIDE + 2 * MARGIN
_PATCH = np.s_[..., MARGIN:-MARGIN, MARGIN:-MARGIN, :]
_OFFSETS = np.hypot(*np.indices((CONTEXT, CONTEXT)) - (CONTEXT - 1) / 2)
_NEARNESS = np.exp(-((_OFFSETS / 4.5) ** 2)).astype(np.float32)[..., None]


class Primitives(NamedTuple):
    detectors: Singles  # (n, LENGTH)
    biases: Singles  # with these, a score is in standard deviations, and one window in 100 is above zero
    contexts: Singles  # (n, CONTEXT, CONTEXT, 3): the instances' mean normals, which are short where they disagree

    @property
    def forms(self) -> Singles:
        return self.contexts[_PATCH]


class Votes(NamedTuple):
    """Each is (rows, columns, 4): a weighted sum of normals, and the sum of the weights."""

    sparse: Singles
    dense: Singles


class Voters:
    """Primitives, laid out for voting on many pictures."""

    def __init__(self, primitives: Primitives) -> None:
        self.detectors, self.biases = primitives.detectors, primitives.biases
        ballots = np.concatenate([primitives.contexts, np.ones_like(primitives.contexts[..., :1])], axis=-1)
        self.forms, self.contexts = ballots[_PATCH].copy(), ballots * _NEARNESS

    def transfer(self, pyramid: list[Singles], shape: Shape) -> Votes:
        """Each window votes with its best primitive's canonical form (sparse), and with the context of that (dense)."""
        votes = np.zeros((2, *shape, 4), np.float32)
        for level in pyramid:
            sparse = np.zeros((*level.shape[:2], 4), np.float32)
            dense = np.zeros((*np.add(level.shape[:2], 2 * MARGIN), 4), np.float32)
            for row, column, found, weight in self.detections(level):
                sparse[row : row + SIDE, column : column + SIDE] += weight * self.forms[found]
                dense[row : row + CONTEXT, column : column + CONTEXT] += weight * self.contexts[found]
            votes += resized(np.stack([sparse, dense[_PATCH]]), shape)
        return Votes(*votes)

    def detections(self, level: Singles) -> Iterator[tuple[int, int, int, float]]:
        """For each window: its row and column, the primitive that it is most like, and the weight of its vote."""
        patches = descriptors(level)
        scores = patches.reshape(-1, self.detectors.shape[1]) @ self.detectors.T + self.biases
        places = np.indices(patches.shape[:2]).reshape(2, -1)
        weights = sigmoid(3 * scores.max(axis=1)) ** 2
        return zip(*(part.tolist() for part in (*places, scores.argmax(axis=1), weights)), strict=True)
