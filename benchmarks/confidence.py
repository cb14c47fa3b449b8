"""Fits the weights of an object's confidence to furnished rooms, and shows how well it is calibrated."""

import argparse
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple
from unittest.mock import patch

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

import primitiva
from primitiva.detectors.structure.objects.confidence import WEIGHTS
from primitiva.detectors.structure.objects.lattice import Lattice
from primitiva.detectors.structure.objects.placing import Placements
from primitiva.detectors.structure.objects.training import Example
from primitiva.formats.library import read_library

from .furniture import overlap
from .scenes.furnished import LAYOUTS, furnished
from .tables import print_head, print_row

_RIGHT, _WRONG = 0.45, 0.25  # IoU with a piece of the class; readings between these teach nothing
_PLACE = 0.7  # metres: of the wrong readings of a class in such a square, only the best counts
_CONTESTED = 0.25  # the weight of a wrong reading of a piece, which seldom matters as the right one comes first
_RIDGE = 0.02
# What these rooms show too seldom to fit, and the signs that the other weights must have.
_LIMITS = {"stolen": (None, -3), "raised": (None, -2.5), "groundless": (-2.5, -2.5)}
_LIMITS |= {"crowded": (None, -8), "shapeless": (None, -8), "small": (None, 1.2)}
_LIMITS |= dict.fromkeys(("area", "fit", "loose", "found", "seen", "crown"), (0, None))
_LIMITS |= dict.fromkeys(("strays", "rim", "spill", "lone plane", "stretch", "in wall", "on bare floor"), (None, 0))
_LIMITS |= dict.fromkeys(("overturned", "odd size", "shrunk"), (None, 0))


class Case(NamedTuple):
    terms: np.ndarray
    is_right: bool
    weight: float
    rivalry: str  # the same for the readings that compete


def cases_of(layout: str, seed: int, furniture: Path | None, library: Path | None) -> Iterator[Case]:
    """The readings of a room, as they were before anything was chosen."""
    scan = furnished(layout, seed, library=read_library(furniture) if furniture else None)
    weighed, weigh = [], Lattice.weigh

    def noting(lattice: Lattice, example: Example, placements: Placements) -> tuple[np.ndarray, np.ndarray]:
        terms, explained = weigh(lattice, example, placements)
        if not lattice.is_taken.any():
            weighed.append((example, placements, terms))
        return terms, explained

    with patch.object(Lattice, "weigh", noting):
        frame = primitiva.scene(scan.points, library=library, units="m").frame
    for example, placements, terms in weighed:
        pieces = [piece.box for piece in scan.pieces if piece.kind == example.kind]
        for center, axes, stretch, own in zip(
            placements.centers, placements.axes, placements.stretches, terms, strict=True
        ):
            box = {"center": frame.restored(center), "axes": axes @ frame.axes, "size": stretch * example.size}
            best, piece = max(((overlap(box, one), index) for index, one in enumerate(pieces)), default=(0, 0))
            if not _WRONG <= best <= _RIGHT:
                place = piece if best > _RIGHT else center[:2] // _PLACE
                is_contested = best < _WRONG and any(
                    overlap(box, one.box) for one in scan.pieces if one.kind != "clutter"
                )
                yield Case(
                    own, best > _RIGHT, _CONTESTED if is_contested else 1.0, f"{layout} {seed} {example.kind} {place}"
                )


def leaders(scores: np.ndarray, rivalries: np.ndarray) -> np.ndarray:
    order = np.lexsort((-scores, rivalries))
    return order[np.unique(rivalries[order], return_index=True)[1]]


def fitted(terms: np.ndarray, is_right: np.ndarray, shares: np.ndarray, rivalries: np.ndarray) -> np.ndarray:
    """Logistic regression on the best reading of each rivalry, which in turn depends on the weights."""
    weights, limits = np.array(list(WEIGHTS.values())), [_LIMITS.get(name, (None, None)) for name in WEIGHTS]

    def loss(weights: np.ndarray, rows: np.ndarray) -> float:
        margins = np.where(is_right[rows], -1, 1) * (terms[rows] @ weights)
        return np.logaddexp(0, margins) @ shares[rows] + _RIDGE * weights[1:] @ weights[1:]

    for _ in range(8):
        weights = minimize(loss, weights, (leaders(terms @ weights, rivalries),), bounds=limits).x
    return weights


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rooms", type=int, default=16, help="of each layout")
    parser.add_argument("--seed", type=int, default=100, help="of the first room")
    parser.add_argument("--furniture", type=Path, help="a folder of meshes to furnish with")
    parser.add_argument("--library", type=Path, help="a folder of meshes to train on")
    given = parser.parse_args()
    rooms = [(layout, given.seed + room) for layout in LAYOUTS for room in range(given.rooms)]
    cases = [case for room in rooms for case in cases_of(*room, given.furniture, given.library)]
    terms, is_right, shares, rivalries = map(np.array, zip(*cases, strict=True))
    print_head("Term", "Weight", "Fitted to these rooms")
    for (name, weight), new in zip(WEIGHTS.items(), fitted(terms, is_right, shares, rivalries), strict=True):
        print_row(name, weight, float(new))
    scores = terms @ list(WEIGHTS.values())
    rows = leaders(scores, rivalries)
    fifths = np.minimum(expit(scores[rows]) * 5, 4).astype(int)
    print_head("Confidence from", "Readings", "Right")
    for fifth in np.unique(fifths):
        print_row(f"{fifth / 5:.1f}", int((fifths == fifth).sum()), float(is_right[rows][fifths == fifth].mean()))


if __name__ == "__main__":
    main()
