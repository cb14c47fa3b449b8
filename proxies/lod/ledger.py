"""The error of a mesh, triangle by triangle and both ways, so that a change can be measured where it is made."""

import math
from typing import NamedTuple

import numpy as np

from ...detectors.arrays import Floats, Ints
from ...detectors.compiled import formula, lean_kernel
from ...detectors.vectors import ZERO, ZERO_MATRIX, Vector, add_outer, along, minus, row, unit
from ..simplification.fans import NONE
from .measuring import Scales, sample_count, scales_of
from .nearest import Probe, Tree, closest, corners_of, match, mismatch, nearest, point_at, search
from .patches import Patch, new_corners, propose, set_alive
from .placing import solved
from .surface import Samples, Surface

_DAMPING = 0.02
_NODES = ((2 / 3, 1 / 6, 1 / 6), (1 / 6, 2 / 3, 1 / 6), (1 / 6, 1 / 6, 2 / 3))  # of a quadrature over a triangle


class Ledger(NamedTuple):
    source: Tree
    level: Tree
    samples: Samples  # of the source
    gaps: Floats  # for each sample: its mismatch with the level
    first: Ints  # for each triangle: a sample that it is nearest to
    following: Ints  # for each sample: another of the same triangle
    strays: Floats  # for each triangle: the cost of its own distance from the source
    guesses: Ints  # for each triangle: a near one of the source
    homes: Ints  # scratch, for each sample: its triangle after the change in hand
    new_gaps: Floats
    new_strays: Floats  # scratch, for each triangle
    scales: Scales
    limit: float  # no gap may grow beyond it


def make_ledger(source: Surface, level: Surface, tree: Tree, patch: Patch, limit: float) -> Ledger:
    count, scales = len(level), scales_of(source, level)
    samples = source.samples(sample_count(level), draw=count)
    homes, _, _, gaps = match(tree, samples.points, samples.normals, scales.bias)
    first, following = np.full(count, NONE, np.int32), np.empty_like(homes)
    strays, guesses = np.empty(count), np.zeros(count, np.int32)
    scratch = homes, gaps.copy(), np.empty(count)
    ledger = Ledger(source.tree, tree, samples, gaps, first, following, strays, guesses, *scratch, scales, limit)
    _open(ledger, patch)
    return ledger


@lean_kernel
def _open(ledger: Ledger, patch: Patch) -> None:
    for sample in range(len(ledger.gaps)):
        _file(ledger, sample)
    for triangle in range(len(ledger.strays)):
        propose(patch, 0, triangle, corners_of(ledger.level, triangle))
        ledger.strays[triangle] = _stray(ledger, patch, 0)[0]


@formula
def _file(ledger: Ledger, sample: int) -> None:
    ledger.gaps[sample], ledger.following[sample] = ledger.new_gaps[sample], ledger.first[ledger.homes[sample]]
    ledger.first[ledger.homes[sample]] = sample


@formula
def _cost(ledger: Ledger, gap: float) -> float:
    return gap * (1 + gap / ledger.scales.knee)


@formula
def _probe(ledger: Ledger, sample: int) -> Probe:
    return Probe(row(ledger.samples.points, sample), row(ledger.samples.normals, sample), ledger.scales.bias)


@formula
def _stray(ledger: Ledger, patch: Patch, slot: int) -> tuple[float, float]:
    """The cost of a new triangle's distance from the source, and the largest such distance."""
    triangle, total, largest = patch.triangles[slot], 0.0, 0.0
    for shares in _NODES:
        probe = Probe(point_at(new_corners(patch, slot), shares), ZERO, 0.0)
        ledger.guesses[triangle], square = nearest(ledger.source, probe, ledger.guesses[triangle], 0.0)
        total, largest = total + _cost(ledger, math.sqrt(square)), max(largest, square)
    return total * patch.areas[slot] / len(_NODES), math.sqrt(largest)


@formula
def stray_change(ledger: Ledger, patch: Patch) -> float:
    """What the patch adds to the cost of the level's distance from the source."""
    change = 0.0
    for slot in range(patch.counts[1]):
        triangle = patch.triangles[slot]
        ledger.new_strays[triangle], largest = _stray(ledger, patch, slot) if slot < patch.counts[0] else (0.0, 0.0)
        change += ledger.new_strays[triangle] - ledger.strays[triangle] if largest <= ledger.limit else math.inf
    return change


@formula
def _best_slot(ledger: Ledger, patch: Patch, sample: int, own: int) -> tuple[int, float]:
    """The sample's own triangle is tried first, and is enough if it comes no worse than before."""
    probe, best, least = _probe(ledger, sample), NONE, math.inf
    for step in range(patch.counts[0]):
        slot = (own + step) % patch.counts[0]
        square = mismatch(new_corners(patch, slot), row(patch.normals, slot), probe, least)
        if square < least:
            best, least = slot, square
            if least <= (ledger.gaps[sample] + 1e-9) ** 2:
                break
    return best, least


@formula
def gap_change(ledger: Ledger, patch: Patch) -> tuple[float, Vector]:
    """What the patch adds to the cost of the source's distance from the level.

    Also a Gauss-Newton step that would lessen it, for a vertex that is the first of all the new triangles.
    """
    change, matrix, pull = 0.0, ZERO_MATRIX, ZERO
    set_alive(ledger.level, patch, False)
    for own in range(patch.counts[1]):
        sample = ledger.first[patch.triangles[own]]
        while sample != NONE:
            slot, square = _best_slot(ledger, patch, sample, own)
            home, old, weight = NONE, ledger.gaps[sample], ledger.samples.weights[sample]
            if square > (old + 2 * ledger.scales.typical) ** 2:
                home, square = search(ledger.level, _probe(ledger, sample), square, old * old)
            gap = math.sqrt(square)
            if home == NONE and slot != NONE:
                home, point = patch.triangles[slot], row(ledger.samples.points, sample)
                shares = closest(new_corners(patch, slot), point)[0]
                offset = minus(point, point_at(new_corners(patch, slot), shares))
                firmness = weight * shares[0] / (gap + ledger.scales.typical)
                direction = unit(along(offset, row(patch.normals, slot), 1e-9))
                matrix, pull = add_outer(matrix, direction, firmness * shares[0]), along(pull, offset, firmness)
            ledger.homes[sample], ledger.new_gaps[sample] = home, gap
            change += weight * (_cost(ledger, gap) - _cost(ledger, old)) if gap <= max(old, ledger.limit) else math.inf
            sample = ledger.following[sample]
    set_alive(ledger.level, patch, True)
    return change, solved(matrix, pull, _DAMPING)


@formula
def book(ledger: Ledger, patch: Patch) -> None:
    """Enter the change that was last measured."""
    loose = NONE
    for slot in range(patch.counts[1]):
        triangle = patch.triangles[slot]
        ledger.strays[triangle] = ledger.new_strays[triangle]
        while ledger.first[triangle] != NONE:
            sample = ledger.first[triangle]
            ledger.first[triangle], ledger.following[sample] = ledger.following[sample], loose
            loose = sample
    while loose != NONE:
        sample, loose = loose, ledger.following[loose]
        _file(ledger, sample)
