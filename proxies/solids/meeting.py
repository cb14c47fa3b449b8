"""Points where several surfaces meet, by Gauss-Newton steps of least length."""

from collections.abc import Collection, Sequence

import numpy as np

from ...detectors.arrays import Floats
from ...detectors.shapes.surface import Surface

Pair = tuple[Surface, Surface]

_MOST_STEPS = 12
# Directions that the equations fix less firmly are left alone: those along a curve, or between near parallels.
_WEAKEST_CROSSING, _WEAKEST_TOUCH = 0.004, 0.03
_NUDGE = 1e-3  # of the reach


def meet(
    surfaces: Sequence[Surface], touching: Collection[Pair], points: Floats, reach: float
) -> tuple[Floats, Floats]:
    """The nearest points that lie on all the surfaces, and by how much each misses.

    Surfaces that touch do not cross, so their distances cannot place a point between them. It goes to where their
    normals agree. No step is much longer than `reach`.
    """
    if not surfaces:
        return points, np.zeros(len(points))
    for _ in range(_MOST_STEPS):
        misses, slopes = _equations(surfaces, touching, points, _NUDGE * reach)
        inverses = np.linalg.pinv(slopes, _WEAKEST_TOUCH if touching else _WEAKEST_CROSSING)
        steps = (inverses @ misses[:, :, None])[:, :, 0]
        lengths = np.linalg.norm(steps, axis=1, keepdims=True)
        points = points - steps / (lengths / (2 * reach)).clip(1)
        if lengths.max() < 1e-7 * reach:
            break
    return points, np.max([np.abs(surface.slopes(points)[0]) for surface in surfaces], axis=0)


def sines(pair: Pair, points: Floats) -> Floats:
    """Of the angles between two surfaces."""
    return np.linalg.norm(np.cross(pair[0].slopes(points)[1], pair[1].slopes(points)[1]), axis=1)


def _equations(
    surfaces: Sequence[Surface], touching: Collection[Pair], points: Floats, nudge: float
) -> tuple[Floats, Floats]:
    """(n, e) misses, all of them lengths, and their (n, e, 3) slopes."""
    measured = [surface.slopes(points) for surface in surfaces]
    rows = [(distances[:, None], normals[:, None]) for distances, normals in measured]
    rows += [_disagreement(pair, points, nudge) for pair in touching]
    misses, slopes = (np.nan_to_num(np.concatenate(part, axis=1)) for part in zip(*rows, strict=True))
    return misses, slopes


def _disagreement(pair: Pair, points: Floats, nudge: float) -> tuple[Floats, Floats]:
    nudged = (points + nudge * np.eye(4, 3, -1)[:, None]).reshape(-1, 3)
    one, other = (surface.slopes(nudged)[1].reshape(4, -1, 3) for surface in pair)
    apart = one - other * np.sign((one[0] * other[0]).sum(axis=1))[:, None]
    slopes = ((apart[1:] - apart[0]) / nudge).transpose(1, 2, 0)
    curvatures = np.linalg.norm(slopes, axis=(1, 2)).clip(1e-12 / nudge)
    return apart[0] / curvatures[:, None], slopes / curvatures[:, None, None]
