"""The face of a wall, as a line in plan."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from ...arrays import Flags, Floats, Ints
from .plan import left_of, runs_of

GAP = 0.25  # the widest within a run
WIDEST_DOORWAY = 1.3
FEWEST_POINTS = 15
_PARALLEL = np.sin(np.radians(6))
_MOST_FITTED = 2000
_GRAIN, _COLUMN = 0.002, 50  # the step of a run's ends, and the steps in a column
_STRAY = 0.025  # a column with less of the usual number of points has only outliers


@dataclass(eq=False)
class Face:
    """A line in plan, with the points of its planes. It may face one way here and the other way there."""

    points: Floats
    labels: Ints
    origin: Floats
    along: Floats
    roughness: float
    fronts: dict[int, Floats] = field(default_factory=dict)  # the runs that surely face with the normal (1) or against

    @classmethod
    def through(cls, points: Floats, labels: Ints) -> "Face":
        places = points[:: len(points) // _MOST_FITTED + 1, :2]
        origin = places.mean(axis=0)
        variances, axes = np.linalg.eigh(np.cov((places - origin).T))
        return cls(points, labels, origin, axes[:, 1], float(np.sqrt(abs(variances[0]))))

    @cached_property
    def normal(self) -> Floats:
        return left_of(self.along)

    @cached_property
    def places(self) -> Floats:
        return self.place_of(self.points)

    @cached_property
    def ends(self) -> Floats:
        return self.at(np.array([self.places.min(), self.places.max()]))

    @cached_property
    def runs(self) -> Floats:
        """The stretches of the line over which it has points, at any height."""
        first = self.places.min()
        grains = np.bincount(((self.places - first) / _GRAIN).astype(np.intp))
        seen = np.flatnonzero(grains)
        crowds = np.bincount(seen // _COLUMN, grains[seen])[seen // _COLUMN]
        return runs_of(first + _GRAIN * seen[crowds > _STRAY * np.median(crowds)], GAP)

    @cached_property
    def top(self) -> float:
        return float(self.points[:, 2].max())

    @property
    def band(self) -> float:
        """How far from the line its points lie."""
        return max(0.01, 3 * self.roughness)

    def place_of(self, points: Floats) -> Floats:
        return points[..., :2] @ self.along - self.origin @ self.along

    def depth_of(self, points: Floats) -> Floats:
        return points[..., :2] @ self.normal - self.origin @ self.normal

    def at(self, places: Floats) -> Floats:
        return self.origin + np.multiply.outer(places, self.along)

    def covers(self, points: Floats) -> Flags:
        """Whether each lies square before or behind one of its runs."""
        return np.searchsorted(self.runs.ravel(), self.place_of(points)) % 2 == 1

    def is_parallel(self, other: "Face") -> bool:
        return bool(abs(self.normal @ other.along) < _PARALLEL)

    def adjoins(self, other: "Face", gap: float) -> bool:
        """Whether the other reaches to within the gap of it, along its line."""
        places = self.place_of(other.ends)
        return bool(places.min() < self.places.max() + gap and places.max() > self.places.min() - gap)
