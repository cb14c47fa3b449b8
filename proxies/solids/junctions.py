"""The corners of a solid: where its chains end, moved onto the surfaces that meet there."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from ...detectors.arrays import Floats
from .contacts import Contact
from .curves import length_of
from .layout import Chain, Layout
from .meeting import meet
from .memo import Memo

_LONGEST_FALSE_CHAIN = 8.0  # in slacks
_WIDEST_MERGED_GAP = 0.3  # in tolerances


@dataclass(eq=False)
class Junction:
    vertices: list[int]  # of the skin
    chains: list[int]
    point: Floats
    miss: float  # in tolerances
    is_sound: bool


class Junctions:
    """Where four or more faces meet in a point, a skin has several junctions with short chains between. They merge."""

    def __init__(self, layout: Layout, contacts: list[Contact], memo: Memo) -> None:
        self._layout, self._contacts, self._memo = layout, contacts, memo
        chains_at = defaultdict(list)
        for index, chain in enumerate(layout.chains):
            for vertex in chain.vertices[[0, -1]].tolist() if chain.has_ends else ():
                chains_at[vertex].append(index)
        self.at = {vertex: self._placed([vertex], chains) for vertex, chains in chains_at.items()}
        self.vanished: set[int] = set()  # chains
        lengths = [length_of(layout.skin.points[chain.vertices]) for chain in layout.chains]
        for index in np.argsort(lengths, kind="stable").tolist():
            if lengths[index] < _LONGEST_FALSE_CHAIN * layout.skin.slack:
                self._merge_ends(index)

    def ends_of(self, chain: Chain) -> tuple[Junction, Junction]:
        return self.at[int(chain.vertices[0])], self.at[int(chain.vertices[-1])]

    def all(self) -> list[Junction]:
        return list(dict.fromkeys(self.at.values()))

    def _placed(self, vertices: list[int], chains: list[int]) -> Junction:
        contacts, skin = [self._contacts[chain] for chain in chains], self._layout.skin
        surfaces = tuple(dict.fromkeys(surface for contact in contacts for surface in contact.surfaces))
        touching = tuple(pair for contact in contacts for pair in contact.touching)
        rough = skin.points[vertices]
        points, misses = self._memo(meet, surfaces, touching, rough.mean(axis=0, keepdims=True), skin.slack)
        miss = float(misses[0]) / max(contact.tolerance for contact in contacts)
        near = np.linalg.norm(rough - points, axis=1).min() < max(contact.reach for contact in contacts)
        return Junction(vertices, chains, points[0], miss, bool(near and miss < 1))

    def _merge_ends(self, index: int) -> None:
        chain = self._layout.chains[index]
        if not chain.has_ends or self._layout.is_by_free_form(chain):
            return
        first, last = self.ends_of(chain)
        if first is last:
            if len(first.vertices) > 1:
                self.vanished.add(index)
            return
        if first.is_sound and last.is_sound and self._runs_forward(index, last.point - first.point):
            return
        merged = self._placed(first.vertices + last.vertices, first.chains + last.chains)
        if merged.is_sound and merged.miss < _WIDEST_MERGED_GAP:
            self.at.update(dict.fromkeys(merged.vertices, merged))
            self.vanished.add(index)

    def _runs_forward(self, index: int, span: Floats) -> bool:
        start, end = self._layout.skin.points[self._layout.chains[index].vertices[[0, -1]]]
        return bool(np.linalg.norm(span) > self._contacts[index].tolerance and span @ (end - start) > 0)
