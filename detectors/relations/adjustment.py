"""Least-squares adjustment: the smallest change of the fits, in their standard deviations, that meets conditions."""

from typing import Any, NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import splu

from ..arrays import Floats, Ints
from ..shapes.shape import STEP_SIZE
from .measures import measured, nudged, whitened

EXACT = 1e-11  # in working units, or radians
_GIVE = 1e-5, 1e-8, 1e-10  # of the conditions, in successive rounds. It lets some of them repeat what others say.
_MOST_ROUNDS = 12
_DRAWS = 48


class Adjustment(NamedTuple):
    moves: Floats  # (n, STEP_SIZE), in standard deviations
    steps: Floats  # the same as steps
    misses: Floats  # by how much each condition still fails
    strains: Floats  # how hard each condition pulls
    factors: Any  # of the last linear system

    def draws(self) -> tuple[Floats, Floats]:
        """Random (n, STEP_SIZE, k) errors of the fits, as moves: before the conditions, and what these leave."""
        before = np.random.default_rng(0).standard_normal((self.moves.size, _DRAWS))
        after = before
        if self.factors:
            after = self.factors.solve(np.vstack([before, np.zeros((len(self.misses), _DRAWS))]))[: len(before)]
        return before.reshape(*self.moves.shape, -1), after.reshape(*self.moves.shape, -1)


def adjust(shapes: Floats, roots: Floats, rows: Ints, targets: Floats) -> Adjustment:
    """Gauss-Newton on the measures of `rows`. The last rounds only close what is left, and seek no better fit."""
    moves, strains, factors = np.zeros((len(shapes), STEP_SIZE)), np.zeros(len(rows)), None
    worst = np.inf
    for done in range(_MOST_ROUNDS + 1):
        steps = (roots @ moves[:, :, None])[:, :, 0]
        values, slopes = measured(nudged(shapes, steps), rows)
        misses, is_seeking = values - targets, done < len(_GIVE)
        before, worst = worst, np.abs(misses).max(initial=0)
        is_over = worst < EXACT / 10 or (done > len(_GIVE) + 1 and not worst < 0.7 * before) or done == _MOST_ROUNDS
        if not len(rows) or not np.isfinite(worst) or (is_over and not is_seeking):
            break
        factors, scales = _factored(whitened(slopes, rows, roots), rows, moves.size, _GIVE[min(done, len(_GIVE) - 1)])
        solution = factors.solve(np.concatenate([-moves.ravel() * is_seeking, -misses * scales]))
        moves = moves + solution[: moves.size].reshape(moves.shape)
        strains = solution[moves.size :] if is_seeking else strains
    return Adjustment(moves, steps, np.nan_to_num(np.abs(misses), nan=np.inf), np.abs(strains), factors)


def _factored(slopes: Floats, rows: Ints, unknowns: int, give: float) -> tuple[Any, Floats]:
    """The system for the moves and the strains, and the scales that give each condition a standard deviation of 1."""
    norms = np.sqrt(np.square(slopes).sum(axis=(1, 2)))
    scales = np.where(norms > EXACT / 100, 1 / norms.clip(EXACT / 100), 0.0)  # no move changes some conditions
    line, slot, part = np.nonzero(slopes)
    entries, columns = slopes[line, slot, part] * scales[line], rows[line, slot + 1] * STEP_SIZE + part
    diagonal, line = np.arange(unknowns + len(rows)), line + unknowns
    values = np.concatenate([entries, entries, np.where(diagonal < unknowns, 1.0, -give)])
    places = np.concatenate([line, columns, diagonal]), np.concatenate([columns, line, diagonal])
    # The matrix is quasi-definite, so any order of pivots will do, and the sparsest can be kept.
    system = sparse.csc_array((values, places))
    return splu(system, "MMD_AT_PLUS_A", diag_pivot_thresh=0, options={"SymmetricMode": True}), scales
