"""The few poses that spheres are fitted to, and how the spheres follow the surface through all others."""

import numpy as np

from ...detectors.arrays import Floats
from ...detectors.farthest import farthest_first

_LANDMARKS = 40
_ALIKE = 0.002  # of the diagonal: poses that differ by less count as one
_NEAR = 0.02  # of the diagonal
_TOLERANCE = 0.0005  # of the diagonal: how far a centre may stray from its fit, which has noise of its own


def telling_frames(samples: Floats, most: int) -> list[int]:
    """From (1 + f, n, 3) samples at rest and in each frame: each next the frame whose shape is the most unlike.

    Distances between samples describe a shape, wherever it stands and however it is turned.
    """
    marks = samples[:, farthest_first(samples[0], _LANDMARKS, 0.0)]
    one, other = np.triu_indices(marks.shape[1], 1)
    shapes = np.linalg.norm(marks[:, one] - marks[:, other], axis=2) / np.sqrt(len(one))
    return [pose - 1 for pose in farthest_first(shapes, 1 + most, _ALIKE)[1:]]


def blend_of(samples: Floats, centers: Floats, radius: float) -> Floats:
    """Weights of (p, n, 3) samples that sum to one, and give a sphere's (p, 3) centres in these poses.

    Such a blend moves and turns with the surface, and is as smooth in time. Of the many that fit, it is the one
    that rests most on the samples that stay on the sphere.
    """
    offsets = (samples - centers[:, None]).swapaxes(1, 2).reshape(-1, samples.shape[1])
    gaps = np.abs(np.linalg.norm(samples - centers[:, None], axis=2) - radius).max(axis=0)
    trust = (_NEAR / np.hypot(gaps - gaps.min(), _NEAR)) ** 6
    trust /= trust.sum()
    mean = offsets @ trust
    spread = offsets - mean[:, None]
    stiffness = (spread * trust) @ spread.T + len(centers) * _TOLERANCE**2 * np.eye(len(mean))
    return trust * (1 - np.linalg.solve(stiffness, mean) @ spread)
