"""Which cells are inside: those whose border has the most of what the scan shows, and the least that it does not."""

import numpy as np
from scipy.spatial.distance import cdist

from ....detectors.arrays import Flags, Floats
from ....detectors.cuts import cheapest_choice
from .partition import BEYOND
from .sheets import INFERRED
from .space import Space

# For a unit of area that the scan does not show, where one that it shows earns 1.
_PRICE_OF_EXTENDING, _PRICE_OF_INVENTING, _HIGHEST_PRICE = 0.2, 0.45, 0.7
_PRICE_OF_ANY = 0.01
_PRESSURE, _LEAST_WINDING, _MOST_SOURCES = 8.0, 0.25, 600


def prices_of(space: Space) -> Floats:
    """A slanting facet costs more than the steps along the box's axes that it saves, or corners would be cut off."""
    found = [index for index, sheet in enumerate(space.sheets) if sheet.primitive != INFERRED]
    rates = np.where(np.isin(space.plane_of, found), _PRICE_OF_EXTENDING, _PRICE_OF_INVENTING)
    slants = np.abs(space.normals @ space.axes.T).sum(axis=1)
    return np.minimum(rates * slants**3, _HIGHEST_PRICE) * (space.areas - space.seen) + _PRICE_OF_ANY * space.areas


def _windings(space: Space) -> Floats:
    """For each cell and primitive, the share of the view from the cell that the primitive's back takes up."""
    facets = np.argsort(-space.seen, kind="stable")[:_MOST_SOURCES]
    cells, centers = space.cell_centers - space.centers[0], space.centers[facets] - space.centers[0]
    heights = (centers * space.normals[facets]).sum(axis=1) - cells @ space.normals[facets].T
    squares = cdist(cells, centers, "sqeuclidean") + space.areas[facets] / 4  # so that none takes much over half
    return heights / (4 * np.pi * squares * np.sqrt(squares)) @ space.shown[facets]


class Network:
    """A facet of the border costs its price, less the area that it shows facing out, plus that facing in.

    Area alone would bore through a building between two gaps in its walls. So a cell also earns by its volume, as far
    as seen surfaces stand round it.
    """

    def __init__(self, space: Space, prices: Floats) -> None:
        self.space, self.prices = space, prices
        self._fluxes, self._windings = space.by_cell() @ space.shown, _windings(space)
        volumes = abs(space.by_cell(space.depths)) @ space.areas / 3
        self._pressures = _PRESSURE * volumes / np.sqrt(space.seen.sum())
        self._pressures[BEYOND] = 0

    def gains(self, signs: Floats) -> Floats:
        """What each cell earns by being inside."""
        return self._fluxes @ signs + self._pressures * (self._windings @ signs - _LEAST_WINDING).clip(0)

    def cut(self, signs: Floats) -> tuple[Flags, float]:
        """The cells inside the cheapest border, and its cost."""
        gains, (behind, front) = self.gains(signs), self.space.cells.T
        inside = cheapest_choice(gains, self.space.cells, self.prices, BEYOND)
        return inside, float(self.prices @ (inside[behind] != inside[front]) - gains @ inside)
