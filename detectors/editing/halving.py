"""The two shapes that explain a patch best."""

import numpy as np

from ...errors import PrimitivaError
from ..arrays import Flags, Floats
from ..selection import choose
from ..shapes import plane
from ..shapes.shape import Shape
from .patches import Patch
from .solving import everything, fit_most

_ROUNDS, _CHOSEN_FROM, _JUDGED_ROWS = 4, 400, 4000
_CLEAR_GAIN = 0.1  # in the mean logarithm of the errors; two shapes gain less than this by chance
_LEAST_SHARE = 0.01


def halves(patch: Patch, places: Floats) -> Flags:
    """Which rows, at these (n, 3) places, go to the first of two primitives.

    Where two shapes fit no better than one, they are parted at the widest gap between them, or else in the middle.
    """
    few = places[:: len(places) // _JUDGED_ROWS + 1]
    along = (places - few.mean(axis=0)) @ np.linalg.eigh(np.cov(few.T))[1][:, ::-1]
    whole, on_it = fit_most(patch, None)
    cuts = [_cut(column) for column in along.T]
    best, least = cuts[0], _cost(patch, patch.errors(whole.shape)) - _CLEAR_GAIN
    for start in (on_it, *cuts):
        try:
            first, cost = _traded(patch, start)
        except PrimitivaError:  # one side has too few points
            continue
        if cost < least:
            best, least = first, cost
    return best


def _cut(positions: Floats) -> Flags:
    ordered = np.sort(positions)
    inner = ordered[int(_LEAST_SHARE * len(ordered)) :][: max(int((1 - 2 * _LEAST_SHARE) * len(ordered)), 2)]
    gaps = np.diff(inner)
    is_parted = gaps.max() > 0.05 * np.ptp(inner)
    return positions <= (inner[gaps.argmax()] if is_parted else ordered[(len(ordered) - 1) // 2])


def _traded(patch: Patch, first: Flags) -> tuple[Flags, float]:
    """Fit each side, and give each row to the nearer shape, by turns."""
    for _ in range(_ROUNDS):
        if not _LEAST_SHARE < patch.weights[first].sum() < 1 - _LEAST_SHARE:
            return everything(patch), np.inf
        one, other = (patch.errors(_shape(patch, side)) for side in (first, ~first))
        first = one <= other
    shared = patch.weights[np.maximum(one, other) < 3 * np.median(np.minimum(one, other)) + 3].sum()
    # Two shapes that both hold most rows have only sorted the noise by its sign.
    return first, _cost(patch, np.minimum(one, other)) if shared < 0.5 and 0 < first.mean() < 1 else np.inf


def _shape(patch: Patch, chosen: Flags) -> Shape:
    sample = patch.sample(chosen, _CHOSEN_FROM)
    return choose(sample, plane.estimate(sample), patch.warp)[0]


def _cost(patch: Patch, errors: Floats) -> float:
    return float(np.log(np.hypot(errors, 2.0)) @ patch.weights)
