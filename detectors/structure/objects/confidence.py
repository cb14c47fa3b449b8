"""The chance that a reading is right, as a logistic model of its evidence that knows nothing of classes."""

import numpy as np

from ...arrays import Floats
from .evidence import Evidence
from .placing import Placements
from .shells import CELL
from .surroundings import Surroundings
from .training import Example

WEIGHTS = {
    "bias": -4.9,
    "area": 1.1,
    "fit": 0.0,
    "loose": 6.9,
    "strays": 0.0,
    "rim": 0.0,
    "spill": -11.8,
    "stolen": -3.0,
    "flat": -0.8,
    "lone plane": 0.0,
    "found": 1.6,
    "seen": 1.4,
    "crown": 1.3,
    "stretch": -1.5,
    "overturned": -2.8,
    "raised": -2.0,
    "groundless": -0.5,
    "in wall": -2.6,
    "closed": -1.3,
    "on bare floor": -1.9,
}
_STEP = 0.12  # metres


def terms_of(example: Example, placements: Placements, evidence: Evidence, around: Surroundings) -> Floats:
    """By placement, what each of `WEIGHTS` multiplies."""
    centers, grounds = placements.centers, placements.grounds
    sides = placements.axes * (placements.stretches * example.size)[..., None]
    is_upright = placements.axes[:, 2, 2] > 0.99
    terms = evidence._asdict() | {
        "bias": np.ones(len(centers)),
        "area": np.log((evidence.explained * CELL**2).clip(0.01, 3)),
        "lone plane": (5 * evidence.flat - 4).clip(0),
        "stretch": np.log1p((np.log(placements.stretches) / example.latitude) ** 2 / 2).sum(axis=1),
        "overturned": ~is_upright,
        "raised": grounds > around.floor_under(centers) + _STEP,
        "groundless": np.isnan(grounds),
        "in wall": (around.through_walls(centers, sides) / 0.3).clip(0, 1),
        "closed": np.full(len(centers), example.is_closed),
        "on bare floor": np.zeros(len(centers)),
    }
    if example.is_closed:
        terms["on bare floor"] = around.bare_floor(centers, sides, grounds)
    return np.column_stack([terms[name] for name in WEIGHTS])


def confidences_of(terms: Floats) -> Floats:
    return 1 / (1 + np.exp(-terms @ list(WEIGHTS.values())))
