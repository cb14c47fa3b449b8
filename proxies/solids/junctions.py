"""The corners of a solid: where its chains end, moved onto the surfaces that meet there."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np

from ...detectors.arrays import Floats
from .curves import evenly
from .layout import Chain, Layout, length_of
from .meeting import meet, sines

# In slacks. Between touching surfaces the labels are in doubt over a wider band than at a crease.
FARTHEST_MOVE, _FARTHEST_TANGENT, _LONGEST_FALSE_CHAIN = 3.0, 5.0, 8.0
_TANGENT_SINE = 0.02
_WIDEST_TANGENT_GAP = 0.5  # in tolerances
_WIDEST_MERGED_GAP = 0.25


@dataclass(eq=False)
class Junction:
    vertices: list[int]  # of the skin
    chains: list[int]
    point: Floats
    miss: float


def are_tangent(layout: Layout, chain: Chain, tolerance: float) -> bool:
    """Whether the surfaces beside a chain touch near it, all along."""
    surfaces = layout.surfaces_at(chain)
    if len(surfaces) < 2 or all(surface.kind == "plane" for surface in surfaces):
        return False
    pair, slack = (surfaces[0], surfaces[1]), layout.skin.slack
    starts = evenly(layout.skin.points[chain.vertices], 9)[1:-1]
    if np.median(sines(pair, starts)) > 0.6:
        return False
    points, misses = meet(pair, [pair], starts, slack)
    near = np.linalg.norm(points - starts, axis=1).max() < _FARTHEST_TANGENT * slack
    return bool(near and misses.max() < _WIDEST_TANGENT_GAP * tolerance and sines(pair, points).max() < _TANGENT_SINE)


class Junctions:
    """Where four or more faces meet in a point, a skin has several junctions with short chains between. They are merged."""

    def __init__(self, layout: Layout, tangent: list[bool], tolerance: float) -> None:
        self._layout, self._tangent, self._tolerance = layout, tangent, tolerance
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

    def is_sound(self, junction: Junction) -> bool:
        moved = np.linalg.norm(self._layout.skin.points[junction.vertices] - junction.point, axis=1).min()
        farthest = _FARTHEST_TANGENT if any(self._tangent[chain] for chain in junction.chains) else FARTHEST_MOVE
        return bool(junction.miss < self._tolerance and moved < farthest * self._layout.skin.slack)

    def _placed(self, vertices: list[int], chains: list[int]) -> Junction:
        layout = self._layout
        beside = {chain: layout.surfaces_at(layout.chains[chain]) for chain in chains}
        surfaces = list(dict.fromkeys(surface for pair in beside.values() for surface in pair))
        touching = [(pair[0], pair[1]) for chain, pair in beside.items() if self._tangent[chain]]
        start = layout.skin.points[vertices].mean(axis=0, keepdims=True)
        points, misses = meet(surfaces, touching, start, layout.skin.slack)
        return Junction(vertices, chains, points[0], float(misses[0]))

    def _merge_ends(self, index: int) -> None:
        chain = self._layout.chains[index]
        if not chain.has_ends or self._layout.is_by_free_form(chain):
            return
        first, last = self.ends_of(chain)
        if first is last:
            if len(first.vertices) > 1:
                self.vanished.add(index)
            return
        if self._is_real(chain, first, last):
            return
        merged = self._placed(first.vertices + last.vertices, first.chains + last.chains)
        if merged.miss < _WIDEST_MERGED_GAP * self._tolerance and self.is_sound(merged):
            self.at.update(dict.fromkeys(merged.vertices, merged))
            self.vanished.add(index)

    def _is_real(self, chain: Chain, first: Junction, last: Junction) -> bool:
        """Whether its ends are well placed and well apart, and in the skin's order."""
        start, end = self._layout.skin.points[chain.vertices[[0, -1]]]
        span = last.point - first.point
        apart = np.linalg.norm(span) > self._tolerance and span @ (end - start) > 0
        return bool(apart and self.is_sound(first) and self.is_sound(last))
