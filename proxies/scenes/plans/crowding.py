"""Finding room on a plan for text."""

from collections.abc import Sequence

import numpy as np
import shapely

from ....detectors.arrays import Floats

BLOCKED = 1000.0  # the cost of covering text or a wall; that of crossing a line is about 1


class Crowd:
    """What is on the plan so far, each with the cost of running into it."""

    def __init__(self) -> None:
        self._shapes, self._costs, self._bounds = np.empty(0, object), np.empty(0), np.empty((0, 4))

    def add(self, shapes: Sequence[shapely.Geometry], cost: float) -> None:
        shapely.prepare(shapes)
        self._shapes = np.append(self._shapes, shapes)
        self._costs = np.append(self._costs, np.full(len(shapes), cost))
        self._bounds = np.vstack([self._bounds, shapely.bounds(np.array(shapes, object))])

    def costs(self, candidates: Sequence[shapely.Geometry]) -> Floats:
        low, high = shapely.total_bounds(candidates).reshape(2, 2)
        near = (self._bounds[:, :2] <= high).all(axis=1) & (self._bounds[:, 2:] >= low).all(axis=1)
        met, candidate = shapely.STRtree(candidates).query(self._shapes[near], "intersects")
        return np.bincount(candidate, self._costs[near][met], len(candidates)).astype(np.float64)
