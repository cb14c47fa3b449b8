"""The cells inside a cut, mended so that their border is a manifold."""

import numpy as np

from ....detectors.arrays import Floats
from ..polygons import Ring
from .cut import Network
from .partition import BEYOND


class Body:
    def __init__(self, network: Network, signs: Floats) -> None:
        self.space, self._partition = network.space, network.space.partition
        self._prices, self._gains = network.prices, network.gains(signs)
        self.inside = network.cut(signs)[0]
        self._part_pinches()

    @property
    def facets(self) -> np.ndarray:
        """Those of its border."""
        return np.flatnonzero(np.not_equal(*self.inside[self.space.cells.T]))

    def ring(self, facet: int) -> Ring:
        """Anticlockwise from outside."""
        return self._partition.rings[facet][:: 1 if self.inside[self._partition.cells_of[facet][0]] else -1]

    def _cost_of_turning(self, cell: int) -> float:
        facets = self._partition.facets_of[cell]
        on_border = np.not_equal(*self.inside[self.space.cells[facets].T])
        lost = self._gains[cell] if self.inside[cell] else -self._gains[cell]
        return float(self._prices[facets] @ np.where(on_border, -1, 1) + lost)

    def _part_pinches(self) -> None:
        """Where the border touches itself, turn the cheapest cell. One that was filled stays so, so that this ends."""
        partition, filled = self._partition, {BEYOND}
        waiting = {vertex for facet in self.facets.tolist() for vertex in partition.rings[facet]}
        while waiting:
            if not self._is_pinched(vertex := waiting.pop()):
                continue
            cells = {cell for facet in partition.facets_at[vertex] for cell in partition.cells_of[facet]}
            cell = min(sorted(cells - filled), key=self._cost_of_turning)
            self.inside[cell] ^= True
            if self.inside[cell]:
                filled.add(cell)
            waiting.update(corner for facet in partition.facets_of[cell] for corner in partition.rings[facet])

    def _is_pinched(self, vertex: int) -> bool:
        """Whether the border's facets there make anything but a single fan."""
        following: dict[int, int] = {}
        for facet in self._partition.facets_at[vertex]:
            behind, front = self._partition.cells_of[facet]
            if self.inside[behind] != self.inside[front]:
                ring = self.ring(facet)
                place = ring.index(vertex)
                if ring[place - 1] in following:
                    return True
                following[ring[place - 1]] = ring[(place + 1) % len(ring)]
        corner = next(iter(following), -1)
        while corner in following:
            corner = following.pop(corner)
        return bool(following)
