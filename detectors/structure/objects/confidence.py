"""The chance that a reading is right, from terms that know nothing of classes.

One term may excuse another: little of an example need be found if the rest is hidden. `benchmarks.confidence` fits
the weights.
"""

from pathlib import Path

import numpy as np
from scipy.special import expit

from ...arrays import Floats
from ...hinges import log_odds, read_weights
from .evidence import Evidence
from .placing import Placements
from .shells import CELL
from .sight import Glimpse
from .surroundings import Surroundings
from .training import Example

WEIGHTS_FILE = Path(__file__).with_suffix(".json")
TERMS, WEIGHTS = read_weights(WEIGHTS_FILE)

_CROWDED = 1.5  # samples in the bounds for each of the example: any shape can be found in a bush
_FAR = 3.0  # metres from the scanner
_SHARP = 0.005  # metres of noise
_STEP, _AGAINST = 0.12, 0.065  # metres above a floor, and from a wall
_DEEP = 0.3  # metres into a wall, or up to a ceiling


def terms_of(example: Example, placements: Placements, evidence: Evidence, around: Surroundings) -> Floats:
    """By placement and in the order of `TERMS`."""
    area = np.log((evidence.explained * CELL**2).clip(0.01, 3))
    samples = len(example.shell.points) * (placements.stretches.mean(axis=1) * example.shell.cell / CELL) ** 2
    terms = evidence._asdict() | _of_place(example, placements, around) | _of_sight(example, placements, around)
    terms |= {
        "bias": 1.0,
        "area": area,
        "small": (-1 - area).clip(0),
        "shapeless": (1 - 5 * evidence.flat).clip(0),
        "lone plane": (5 * evidence.flat - 4).clip(0),
        "relief": (2 * evidence.relief - 1).clip(0),
        "crowded": (evidence.explained / evidence.fit / samples - _CROWDED).clip(0, 5),
        "stretch": example.strains(placements.stretches),
        "odd size": example.oddities(placements.stretches),
        "shrunk": (-np.log(placements.stretches).mean(axis=1)).clip(0),
        "closed": example.is_closed,
        "wiry": 1 - example.shell.flatness.mean(),
    }
    columns = np.empty((len(TERMS), len(area)))
    for column, name in zip(columns, TERMS, strict=True):
        column[:] = terms[name]
    return columns.T


def confidences_of(terms: Floats) -> Floats:
    return expit(log_odds(terms @ WEIGHTS))


def _of_place(example: Example, placements: Placements, around: Surroundings) -> dict[str, np.ndarray | float]:
    centers, grounds = placements.centers, placements.grounds
    sides = placements.axes * (placements.stretches * example.size)[..., None]
    tops = centers + np.abs(sides).sum(axis=1) * [0, 0, 0.5]
    return {
        "overturned": ~placements.is_upright,
        "raised": grounds > around.floor_under(centers) + _STEP,
        "groundless": np.isnan(grounds),
        "outside": around.is_outside(centers),
        "backed": (np.abs(around.gaps(placements, example.size)) < _AGAINST).any(axis=1),
        "in wall": (around.through_walls(centers, sides) / _DEEP).clip(0, 1),
        "to ceiling": (1 - around.headroom(tops) / _DEEP).clip(0, 1),
        "on bare floor": (1.5 * around.bare_floor(centers, sides, grounds) - 0.5).clip(0) if example.is_closed else 0.0,
    }


def _of_sight(example: Example, placements: Placements, around: Surroundings) -> dict[str, np.ndarray | float]:
    if around.sight is None:
        return dict.fromkeys((*Glimpse._fields, "sighted", "far", "blurred"), 0.0)
    glimpse = around.sight.glimpse(example, placements)
    ranges = glimpse.distance / _FAR
    blurs = max(around.noise / _SHARP - 1, 0) * (ranges**2 - 1) / 5  # a depth camera's noise grows with the square
    return glimpse._asdict() | {"sighted": 1.0, "far": (ranges - 1).clip(0, 2), "blurred": blurs.clip(0, 3)}
