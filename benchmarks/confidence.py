"""Fits the weights of an object's confidence to simulated rooms, and shows how well they are calibrated on others."""

import argparse
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple
from unittest.mock import patch

import numpy as np

import primitiva
from primitiva.detectors.hinges import log_odds
from primitiva.detectors.structure.frame import Frame
from primitiva.detectors.structure.furniture import Library
from primitiva.detectors.structure.objects.confidence import TERMS, WEIGHTS, WEIGHTS_FILE
from primitiva.detectors.structure.objects.lattice import Lattice
from primitiva.detectors.structure.objects.placing import Placements
from primitiva.detectors.structure.objects.training import Example
from primitiva.formats.library import read_library

from .furniture import capture_of, overlaps, rooms_from, scan_of
from .hinges import Judge, print_calibration
from .scenes.furnished import Scan

_RIGHT, _WRONG = 0.45, 0.25  # IoU with a piece of the class; readings between these teach nothing
_PLACE = 0.7  # metres: of the wrong readings of a class in such a square, only the best counts
_CONTESTED = 0.2  # the weight of a wrong reading of a piece, which seldom matters as the right one comes first
_REPEATED = 0.5  # that of a reading that is judged again
_COUNTS = (50_000, 150_000, 400_000)
_ROUNDS = 6
# Some terms can only raise the confidence, and some only lower it. The last must, as these rooms seldom show them.
_FOR = {"area", "fit", "loose", "found", "seen", "crown"}
_AGAINST = {"strays", "rim", "spill", "lone plane", "small", "stretch", "odd size", "pierced", "intruded"}
_AGAINST |= {"overturned", "raised", "groundless", "in wall", "to ceiling", "on bare floor"}
_AT_MOST = {"stolen": -3.0, "crowded": -6.0, "shapeless": -6.0, "relief": -4.0, "outside": -2.0, "blurred": -1.0}
_JUDGE = Judge(TERMS, 6, 0.3, _FOR, _AGAINST, _AT_MOST)


class Weighing(NamedTuple):
    example: Example
    placements: Placements
    terms: np.ndarray
    is_repeat: bool  # after some object was chosen


class Cases(NamedTuple):
    """By reading."""

    terms: np.ndarray
    is_right: np.ndarray
    shares: np.ndarray  # of the loss
    rivalries: np.ndarray  # alike for the readings that compete

    def leaders(self, weights: np.ndarray) -> "Cases":
        """The best of each rivalry."""
        order = np.lexsort((-log_odds(self.terms @ weights), self.rivalries))
        rows = order[np.unique(self.rivalries[order], return_index=True)[1]]
        return Cases(*(column[rows] for column in self))


def cases_in(rooms: list[tuple[str, int]], meshes: Library | None) -> Cases:
    cases, count = [], 0
    for kind, seed in rooms:
        for one in _cases_of(kind, seed, meshes):
            cases.append(one._replace(rivalries=one.rivalries + count))
            count += len(one.rivalries)
    return Cases(*map(np.concatenate, zip(*cases, strict=True)))


def _cases_of(kind: str, seed: int, meshes: Library | None) -> Iterator[Cases]:
    """The seed also decides the density, whether the viewpoint is told, and the use of the meshes.

    They furnish every other room. They are the examples in half of the rest, and in a few that they furnish.
    """
    scan = scan_of(kind, seed, meshes if seed % 2 else None, _COUNTS[seed % 3])
    weighings, weigh = [], Lattice.weigh

    def noting(lattice: Lattice, example: Example, placements: Placements) -> tuple[np.ndarray, np.ndarray]:
        terms, explained = weigh(lattice, example, placements)
        weighings.append(Weighing(example, placements, terms, bool(lattice.is_taken.any())))
        return terms, explained

    with patch.object(Lattice, "weigh", noting):
        capture = capture_of(scan, kind, is_sighted=len(scan.viewpoints) == 1 and seed // 4 % 3 > 0)
        frame = primitiva.scene(capture, examples=meshes if seed % 4 == 0 or seed % 16 == 1 else None).frame
    for contest in sorted({(one.example.kind, one.is_repeat) for one in weighings}):
        own = [_judged(one, scan, frame) for one in weighings if (one.example.kind, one.is_repeat) == contest]
        cases = Cases(*map(np.concatenate, zip(*own, strict=True)))
        yield cases._replace(rivalries=np.unique(cases.rivalries, axis=0, return_inverse=True)[1].ravel())


def _judged(weighing: Weighing, scan: Scan, frame: Frame) -> Cases:
    """A rivalry is a row here: of the piece that is read rightly, or else of a place."""
    example, placements, terms, is_repeat = weighing
    centers, axes = frame.restored(placements.centers), placements.axes @ frame.axes
    sizes = placements.stretches * example.size * frame.metre
    fits, is_contested = np.zeros((len(scan.pieces), len(terms))), np.zeros(len(terms), bool)
    for fit, box in zip(fits, (piece.box for piece in scan.pieces), strict=True):
        offsets = np.abs((centers - box["center"]) @ box["axes"].T)
        is_contested |= (box["kind"] != "clutter") & (offsets < box["size"] / 2).all(axis=1)
        near = np.flatnonzero((box["kind"] == example.kind) & (offsets < box["size"].max()).all(axis=1))
        fit[near] = overlaps(box, centers[near], axes[near], sizes[near])
    is_right = fits.max(axis=0) > _RIGHT
    places = np.where(is_right[:, None], fits.argmax(axis=0)[:, None], placements.centers[:, :2] // _PLACE)
    shares = np.where(is_contested & ~is_right, _CONTESTED, 1.0) * (_REPEATED if is_repeat else 1.0)
    is_kept = (fits.max(axis=0) < _WRONG) | is_right & (terms[:, TERMS.index("stolen")] < 0.5)
    return Cases(*(column[is_kept] for column in (terms, is_right, shares, np.column_stack([is_right, places]))))


def fitted(cases: Cases) -> np.ndarray:
    """Fits the best reading of each rivalry, which in turn depends on the weights."""
    weights, leaders = _JUDGE.first_weights(), cases.leaders(WEIGHTS)
    for _ in range(_ROUNDS):
        weights = _JUDGE.improved(weights, leaders.terms, leaders.is_right, leaders.shares, 250)
        leaders = cases.leaders(weights)
    return weights


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rooms", type=int, default=32, help="of each kind")
    parser.add_argument("--meshes", type=Path, help="a library, to furnish some rooms with and to search others with")
    parser.add_argument("--fit", action="store_true", help="fit the weights first, and write them into the package")
    given = parser.parse_args()
    meshes, weights = read_library(given.meshes) if given.meshes else None, WEIGHTS
    if given.fit:
        weights = fitted(cases_in(rooms_from(100, given.rooms), meshes))
        _JUDGE.write(weights, WEIGHTS_FILE)
    leaders = cases_in(rooms_from(1000, given.rooms // 4 + 1), meshes).leaders(weights)
    print_calibration(leaders.terms, leaders.is_right, weights)


if __name__ == "__main__":
    main()
