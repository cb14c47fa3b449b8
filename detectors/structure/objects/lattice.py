"""All the readings of a heap, and the choice among those that overlap."""

from collections.abc import Iterator, Sequence

import numpy as np

from ...arrays import Flags, Floats, Ints
from ..elements import Reading
from .confidence import confidences_of, terms_of
from .evidence import claim, evidence_of, shadows_of
from .guessing import guesses_of
from .heaps import Heap
from .placing import Placements
from .surroundings import Surroundings
from .training import Example, TrainedClass

_ACCEPTED = 0.35  # the least confidence of an object
_HOPELESS = 0.001  # a reading with less is not judged again
_OFFERED = 0.01  # the least of another reading
_CHALLENGERS = 12
_SIMPLER = 1.3  # one object is preferred to several that are not so many times its worth
_SHARED = 0.15  # the most of its samples that a reading has in common with its allies
_NO_PLACEMENTS = Placements(np.empty((0, 3, 3)), np.empty((0, 3)), np.empty((0, 3)), np.empty(0), np.empty(0, np.int32))


class Lattice:
    """A node is an example in a placement. The arrays are by node."""

    def __init__(self, heap: Heap, classes: Sequence[TrainedClass], around: Surroundings) -> None:
        self._heap, self._around, self._shadows = heap, around, shadows_of(heap.shell)
        self._is_relief = around.is_relief(heap.shell.points)
        grounds = around.grounds(heap.anchors)
        guesses = [guess for trained in classes for guess in guesses_of(trained, heap, *grounds)]
        each = [around.with_backed(placements, example.size) for example, placements in guesses]
        self._examples = [example for example, _ in guesses]
        self._owners = np.repeat(np.arange(len(each)), [len(one.centers) for one in each])
        self._kinds = np.array([example.kind for example in self._examples])[self._owners]
        self._placements = _NO_PLACEMENTS.joined(*each)
        self._sizes = (
            self._placements.stretches * np.reshape([one.size for one in self._examples], (-1, 3))[self._owners]
        )
        self._confidences, self._worths = np.zeros((2, len(self._owners)))
        self.is_taken = np.zeros(len(heap.parts), bool)

    def choices(self) -> Iterator[tuple[list[Reading], Flags]]:
        """Each object's readings and samples. What one takes neither supports nor contradicts the others after it."""
        self._judge(np.ones(len(self._owners), bool))
        while len(accepted := self._ranked(self._confidences >= _ACCEPTED)):
            node = self._winner(accepted)
            is_claimed = self._claim(node)
            yield [self._reading(node), *self._others(node)], is_claimed
            self.is_taken |= is_claimed
            self._confidences[self._is_within(node) & (self._kinds == self._kinds[node])] = 0
            reaches = np.linalg.norm(self._sizes, axis=1) / 2
            distances = np.linalg.norm(self._placements.centers - self._placements.centers[node], axis=1)
            self._judge((distances < reaches + reaches[node]) & (self._confidences > _HOPELESS))

    def weigh(self, example: Example, placements: Placements) -> tuple[Floats, Floats]:
        """The terms of each placement's confidence, and how many samples it explains."""
        evidence = evidence_of(example, self._heap, self._shadows, placements, self.is_taken, self._is_relief)
        return terms_of(example, placements, evidence, self._around), evidence.explained

    def _judge(self, is_due: Flags) -> None:
        for owner in np.unique(self._owners[is_due]):
            own = np.flatnonzero(is_due & (self._owners == owner))
            terms, explained = self.weigh(self._examples[owner], self._placements.taken(own))
            self._confidences[own] = confidences_of(terms)
            self._worths[own] = self._confidences[own] ** 2 * explained

    def _ranked(self, is_wanted: Flags) -> Ints:
        nodes = np.flatnonzero(is_wanted).astype(np.int32)
        return nodes[np.argsort(-self._worths[nodes], kind="stable")]

    def _winner(self, accepted: Ints) -> int:
        """The node of most worth; or the best of several in its place that together are worth more."""
        best, volumes = accepted[0], self._sizes[accepted].prod(axis=1)
        allies, is_held = [], np.zeros_like(self.is_taken)
        for node in accepted[self._is_within(best)[accepted] & (volumes < 0.7 * volumes[0])][:_CHALLENGERS]:
            is_claimed = self._claim(node)
            if (is_claimed & is_held).sum() <= _SHARED * is_claimed.sum():
                allies.append(node)
                is_held |= is_claimed
        return int(allies[0] if self._worths[allies].sum() > _SIMPLER * self._worths[best] else best)

    def _claim(self, node: int) -> Flags:
        example, is_claimed = self._examples[self._owners[node]], np.empty_like(self.is_taken)
        claim(example.shell, example.size, self._heap.shell, self._placements.taken(np.array([node])), is_claimed)
        return is_claimed & ~self.is_taken

    def _is_within(self, node: int) -> Flags:
        offsets = (self._placements.centers - self._placements.centers[node]) @ self._placements.axes[node].T
        return (np.abs(offsets) < self._sizes[node] / 2).all(axis=1)

    def _others(self, node: int) -> list[Reading]:
        """The best reading of about the same bounds by each other example."""
        shares = self._sizes.prod(axis=1) / self._sizes[node].prod()
        is_other = (self._owners != self._owners[node]) & (self._confidences > _OFFERED)
        nodes = self._ranked(is_other & self._is_within(node) & (shares > 1 / 3) & (shares < 3))
        nodes = nodes[np.unique(self._owners[nodes], return_index=True)[1]]
        return sorted(map(self._reading, nodes), key=lambda reading: -reading.confidence)

    def _reading(self, node: int) -> Reading:
        example = self._examples[self._owners[node]]
        return Reading(
            kind=example.kind,
            example=example.name,
            center=self._placements.centers[node],
            axes=self._placements.axes[node],
            size=self._sizes[node],
            confidence=float(self._confidences[node]),
        )
