"""The shape of what a scan shows, as a whole."""

from typing import NamedTuple

import numpy as np

from ....detectors.arrays import Floats
from .space import Space

FLATTEST = 0.03  # the least bulge of an object


class Sides(NamedTuple):
    """The seen parts of some facets."""

    centers: Floats
    vectors: Floats  # out of the material, and as long as their areas

    @classmethod
    def of(cls, space: Space, signs: Floats) -> "Sides":
        areas = space.shown @ signs
        return cls(space.centers[areas != 0], (space.normals * areas[:, None])[areas != 0])

    @property
    def areas(self) -> Floats:
        return np.linalg.norm(self.vectors, axis=1)

    @property
    def area(self) -> float:
        return float(self.areas.sum())

    @property
    def lean(self) -> float:
        """0 for a closed surface, 0.58 for half a cube and 1 for a plane."""
        return float(np.linalg.norm(self.vectors.sum(axis=0))) / self.area

    @property
    def bulge(self) -> float:
        """Positive if they face away from their middle, as an object's do, negative for a room's. A cube has 0.2."""
        if not self.area:
            return 0.0
        middle = np.average(self.centers, axis=0, weights=self.areas)
        return float(((self.centers - middle) * self.vectors).sum()) / self.area**1.5
