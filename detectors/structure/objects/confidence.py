"""The chance that a reading is right, as a logistic model of its evidence that knows nothing of classes."""

import numpy as np

from ...arrays import Floats
from .evidence import Evidence
from .placing import Placements
from .shells import CELL
from .surroundings import Surroundings
from .training import Example

WEIGHTS = {
    "bias": -6.1,
    "area": 0.9,
    "fit": 0.0,
    "loose": 4.8,
    "strays": 0.0,
    "rim": -3.2,
    "spill": -5.8,
    "stolen": -3.0,
    "flat": -0.8,
    "lone plane": -1.0,
    "found": 6.9,
    "seen": 1.8,
    "shaded": 2.8,
    "small": 1.2,
    "backed": 2.1,
    "odd size": -2.9,
    "shrunk": -4.3,
    "crowded": -8.0,
    "shapeless": -8.0,
    "crown": 0.9,
    "stretch": -0.7,
    "overturned": -3.3,
    "raised": -2.5,
    "groundless": -2.5,
    "in wall": -2.2,
    "closed": -1.1,
    "on bare floor": -3.9,
}
_CROWDED = 1.5  # samples in the bounds for each of the example: any shape can be found in a bush
_STEP, _AGAINST = 0.12, 0.065  # metres above a floor, and from a wall


def terms_of(example: Example, placements: Placements, evidence: Evidence, around: Surroundings) -> Floats:
    """By placement, what each of `WEIGHTS` multiplies."""
    centers, grounds = placements.centers, placements.grounds
    sides = placements.axes * (placements.stretches * example.size)[..., None]
    is_backed = (np.abs(around.gaps(placements, example.size)) < _AGAINST).any(axis=1)
    area = np.log((evidence.explained * CELL**2).clip(0.01, 3))
    samples = len(example.shell.points) * (placements.stretches.mean(axis=1) * example.shell.cell / CELL) ** 2
    terms = evidence._asdict() | {
        "bias": np.ones(len(centers)),
        "area": area,
        "shapeless": (1 - 5 * evidence.flat).clip(0),
        "crowded": (evidence.explained / evidence.fit / samples - _CROWDED).clip(0, 5),
        "small": (-1 - area).clip(0),
        "backed": is_backed * example.is_closed,
        "lone plane": (5 * evidence.flat - 4).clip(0) * ~is_backed,
        "stretch": example.strains(placements.stretches),
        "odd size": example.oddities(placements.stretches),
        "shrunk": (-np.log(placements.stretches).mean(axis=1)).clip(0) * (area < -0.7),
        "overturned": ~placements.is_upright,
        "raised": grounds > around.floor_under(centers) + _STEP,
        "groundless": np.isnan(grounds),
        "in wall": (around.through_walls(centers, sides) / 0.3).clip(0, 1),
        "closed": np.full(len(centers), example.is_closed),
        "on bare floor": np.zeros(len(centers)),
    }
    if example.is_closed:
        terms["on bare floor"] = (1.5 * around.bare_floor(centers, sides, grounds) - 0.5).clip(0)
    return np.column_stack([terms[name] for name in WEIGHTS])


def confidences_of(terms: Floats) -> Floats:
    return 1 / (1 + np.exp(-terms @ list(WEIGHTS.values())))
