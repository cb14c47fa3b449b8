"""Shapes that some relations turn on, though no points lie on them: a mirror, and the hub of a ring."""

from typing import NamedTuple

import numpy as np

from ..arrays import Floats
from ..shapes.kinds import FREE
from ..shapes.shape import STEP_SIZE, Shape, as_row
from ..vectors import frame_about
from .fits import KIND, Fits
from .measures import Row, deviations, measured, moved, nudged

_SLACK = 30.0  # an aid gives way so many times more easily than its members
_ROUNDS = 4


class Aid(NamedTuple):
    shape: Floats
    root: Floats


def rough_aid(kind: int, origin: Floats, axis: Floats) -> Floats:
    side, _, unit = frame_about(tuple((axis / np.linalg.norm(axis)).tolist()))
    return np.array(as_row(Shape(tuple(origin), unit, 1.0, 0.0, kind, side)))


def fitted_aid(fits: Fits, shape: Floats, conditions: list[Row]) -> tuple[Aid, Floats]:
    """The aid that best meets the rows, and their misses in standard deviations. Its index follows the fits' own."""
    rows, shapes = np.array(conditions, np.int32), np.vstack([fits.shapes, shape])
    roots, free = np.vstack([fits.roots, np.zeros_like(fits.roots[:1])]), np.array(FREE[int(shape[KIND])], float)
    weights = np.ones(len(rows))
    for done in range(_ROUNDS + 1):
        values, slopes = measured(nudged(shapes), rows)
        errors = deviations(slopes, rows, roots).clip(1e-12)
        if done == _ROUNDS:
            break
        if done > 1:  # Cauchy's weights, so that a member that does not belong cannot pull the aid off the others
            weights = 1 / np.hypot(1, values / errors / max(2 * np.median(np.abs(values / errors)), 1.0))
        by_aid = (slopes * (rows[:, 1:] == len(fits.shapes))[:, :, None]).sum(axis=1) * free
        step = np.linalg.lstsq(by_aid * (weights / errors)[:, None], -values * weights / errors, rcond=1e-7)[0]
        shapes[-1:] = moved(shapes[-1:], step[None])
    return Aid(shapes[-1], np.eye(STEP_SIZE) * free * _SLACK * np.median(errors)), np.abs(values) / errors
