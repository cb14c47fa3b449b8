"""From a heap's anchors to the placements of each example that are worth judging."""

from collections.abc import Iterator

import numpy as np
from scipy.spatial import KDTree

from ...arrays import Floats, Ints
from .aligning import align
from .anchors import Anchors
from .heaps import Heap
from .placing import Placements, placements_of
from .poses import supports
from .shells import Shell
from .training import Example, TrainedClass

_SUPPORTED = 0.1  # the least share of its probes that a first guess must find
_UPRIGHT, _OVERTURNED = 7, 2  # guesses that are kept for each class, on each side of each anchor of the scan
_EACH = 2  # of those, for one example: a small one finds support most easily, and would crowd out the rest
_STAGES = (48, np.array([2.0, 1.8, 1.5, 1.3])), (128, np.array([1.6, 1.4, 1.2, 1.0, 1.0]))  # samples and widenings
_STRAIN = 0.15  # what it costs of the support
_SAME = 0.09  # about metres


def guesses_of(
    trained: TrainedClass, heap: Heap, resting: Ints, grounds: Floats
) -> Iterator[tuple[Example, Placements]]:
    """The few placements on each anchor that have the most support, aligned with the scan."""
    guesses = [placements_of(example, heap.anchors, resting, grounds) for example in trained.examples]
    shares = [np.empty(len(one.centers)) for one in guesses]
    for example, placements, own in zip(trained.examples, guesses, shares, strict=True):
        supports(example.shell, example.probes, heap.shell, placements, own)
    groups = np.concatenate([_groups(one, heap.anchors) for one in guesses])
    strains = [example.strains(one.stretches) for example, one in zip(trained.examples, guesses, strict=True)]
    scores = np.concatenate(shares) * np.exp(-_STRAIN * np.concatenate(strains))
    owners = np.repeat(np.arange(len(shares)), [len(own) for own in shares])
    scores[_ranks(scores, (groups * len(shares) + owners).astype(np.int32)) >= _EACH] = 0
    is_kept = (_ranks(scores, groups) < np.where(groups % 2, _UPRIGHT, _OVERTURNED)) & (scores > _SUPPORTED)
    ends = np.cumsum([len(own) for own in shares])
    for example, placements, kept in zip(trained.examples, guesses, np.split(is_kept, ends[:-1]), strict=True):
        if kept.any():
            yield example, _aligned(example, heap.shell, placements.taken(kept))


def _ranks(scores: Floats, groups: Ints) -> Ints:
    """Each one's place in its group, from the highest score."""
    order = np.lexsort((-scores, groups))
    ranks = np.empty(len(order), np.int32)
    ranks[order] = np.arange(len(order)) - np.searchsorted(groups[order], groups[order])
    return ranks


def _groups(placements: Placements, anchors: Anchors) -> Ints:
    """Alike for those on the same side of the same anchor; odd for the upright."""
    own = placements.anchors
    is_in_front = np.einsum("ij,ij->i", placements.centers - anchors.centers[own], anchors.axes[own, 2]) > 0
    return 4 * own + 2 * is_in_front + placements.is_upright


def _aligned(example: Example, scan: Shell, placements: Placements) -> Placements:
    for samples, widenings in _STAGES:
        placements = _distinct(placements)
        align(example, scan, placements, samples, widenings)
    return placements


def _distinct(placements: Placements) -> Placements:
    """Less those that differ little from an earlier one, as several anchors lead to one placement."""
    keys = np.hstack([placements.centers, placements.axes.reshape(-1, 9) / 3, placements.stretches / 2])
    is_repeat = np.zeros(len(keys), bool)
    is_repeat[KDTree(keys).query_pairs(_SAME, output_type="ndarray")[:, 1]] = True
    return placements.taken(~is_repeat)
