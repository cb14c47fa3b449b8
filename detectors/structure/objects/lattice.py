"""All the readings of a heap that are worth a look, and the choice among those that overlap."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.spatial import KDTree

from ...arrays import Flags, Floats, Ints
from ..elements import Reading
from .aligning import align
from .confidence import confidences_of, terms_of
from .evidence import claim, evidence_of, shadows_of
from .heaps import Heap
from .placing import Placements, placements_of
from .poses import supports
from .surroundings import Surroundings
from .training import VIEWS, Example, TrainedClass

ACCEPTED = 0.4  # the least confidence of an object
_SUPPORTED = 0.15  # the least share of its probes that a first guess must find
_UPRIGHT, _OVERTURNED = 5, 2  # guesses that are kept for each anchor of the scan and each class
_ROUGH, _FINE = np.array([2.0, 1.8, 1.5, 1.3]), np.array([1.6, 1.4, 1.2, 1.0, 1.0])
_SAME = 0.09  # about metres
_HOPELESS = 0.001


@dataclass
class Candidates:
    """The placements of one example."""

    example: Example
    placements: Placements
    confidences: Floats
    explained: Floats


class Lattice:
    def __init__(self, heap: Heap, classes: Sequence[TrainedClass], around: Surroundings) -> None:
        self._heap, self._around, self._shadows = heap, around, shadows_of(heap.shell)
        self.is_taken = np.zeros(len(heap.parts), bool)
        grounds = around.grounds(heap.anchors)
        self.candidates = [self._refined(*guess) for one in classes for guess in self._guesses(one, *grounds)]
        self.candidates = [one for one in self.candidates if len(one.confidences)]

    def choices(self) -> Iterator[tuple[list[Reading], Flags]]:
        """Objects, the one that accounts for most first: each one's readings, and its samples."""
        while self.candidates:
            worths = [np.where(one.confidences >= ACCEPTED, _worths(one), 0) for one in self.candidates]
            best = int(np.argmax([one.max() for one in worths]))
            if not worths[best].any():
                return
            chosen, index = self.candidates[best], int(worths[best].argmax())
            is_claimed = np.empty_like(self.is_taken)
            claim(
                chosen.example.shell,
                chosen.example.size,
                self._heap.shell,
                chosen.placements.taken([index]),
                is_claimed,
            )
            is_claimed &= ~self.is_taken
            first = _reading(chosen, index)
            yield [first, *self._rivals(first, chosen)], is_claimed
            self.is_taken |= is_claimed
            self._revise(first)
            chosen.confidences[index] = 0

    def _guesses(self, trained: TrainedClass, resting: Ints, grounds: Floats) -> Iterator[tuple[Example, Placements]]:
        """For each anchor of the scan, the few placements of the class that have the most support."""
        guesses = [placements_of(example, self._heap.anchors, resting, grounds) for example in trained.examples]
        shares = [np.empty(len(one.centers)) for one in guesses]
        for example, placements, own in zip(trained.examples, guesses, shares, strict=True):
            supports(example.shell, example.probes, self._heap.shell, placements, own)
        groups = np.concatenate([2 * one.anchors + (one.axes[:, 2, 2] > 0.99) for one in guesses])
        order = np.lexsort((-np.concatenate(shares), groups))
        ranks = np.empty_like(order)
        ranks[order] = np.arange(len(order)) - np.searchsorted(groups[order], groups[order])
        is_kept = (ranks < np.where(groups % 2, _UPRIGHT, _OVERTURNED)) & (np.concatenate(shares) > _SUPPORTED)
        ends = np.cumsum([len(own) for own in shares])
        for example, placements, own in zip(trained.examples, guesses, np.split(is_kept, ends[:-1]), strict=True):
            if own.any():
                yield example, placements.taken(own)

    def _refined(self, example: Example, placements: Placements) -> Candidates:
        placements = _distinct(placements)
        align(example, self._heap.shell, placements, 48, _ROUGH)
        placements = _distinct(placements)
        align(example, self._heap.shell, placements, 128, _FINE)
        confidences, explained = self._judged(example, placements)
        is_kept = confidences > _HOPELESS
        return Candidates(example, placements.taken(is_kept), confidences[is_kept], explained[is_kept])

    def _judged(self, example: Example, placements: Placements) -> tuple[Floats, Floats]:
        evidence = evidence_of(example, self._heap, self._shadows, placements, self.is_taken)
        return confidences_of(terms_of(example, placements, evidence, self._around)), evidence.explained

    def _revise(self, chosen: Reading) -> None:
        """What an object has taken neither supports nor contradicts its neighbours any longer."""
        for one in self.candidates:
            reaches = np.linalg.norm(one.placements.stretches * one.example.size, axis=1) + np.linalg.norm(chosen.size)
            is_near = np.linalg.norm(one.placements.centers - chosen.center, axis=1) < reaches / 2
            rows = np.flatnonzero(is_near & (one.confidences > _HOPELESS))
            if len(rows):
                one.confidences[rows], one.explained[rows] = self._judged(one.example, one.placements.taken(rows))

    def _rivals(self, first: Reading, chosen: Candidates) -> list[Reading]:
        """The best reading of the same place by each other example."""
        rivals = []
        for one in self.candidates:
            offsets = np.abs((one.placements.centers - first.center) @ first.axes.T)
            worths = _worths(one) * (offsets < first.size / 2).all(axis=1)
            if one is not chosen and worths.any():
                rivals.append(_reading(one, int(worths.argmax())))
        return sorted(rivals, key=lambda reading: -reading.confidence)


def _distinct(placements: Placements) -> Placements:
    """Less those that differ little from an earlier one, as several anchors lead to one placement."""
    keys = np.hstack([placements.centers, placements.axes.reshape(-1, 9) / 3, placements.stretches / 2])
    is_repeat = np.zeros(len(keys), bool)
    is_repeat[KDTree(keys).query_pairs(_SAME, output_type="ndarray")[:, 1]] = True
    return placements.taken(~is_repeat)


def _worths(candidates: Candidates) -> Floats:
    return candidates.confidences**2 * candidates.explained


def _reading(candidates: Candidates, index: int) -> Reading:
    example, placements = candidates.example, candidates.placements
    return Reading(
        kind=example.kind,
        example=example.name,
        center=placements.centers[index],
        axes=placements.axes[index],
        size=placements.stretches[index] * example.size,
        confidence=float(candidates.confidences[index]),
    )
