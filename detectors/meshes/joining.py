"""Joining neighbouring regions that are one surface.

Vertices a little out of place cut a surface into pieces, and a piece often fits a richer kind than the whole does.
"""

import numpy as np

from ..arrays import Ints
from ..candidates import fit_kinds
from ..grouping import members_by_label
from ..samples import thinned
from ..selection import BY_PRICE
from ..shapes.shape import PLANE, Shape, shape_in
from .curved import SIGMAS
from .facets import FLAT
from .finishing import distances, is_sound
from .mesh import sample_of
from .regions import Regions

_LEEWAY = 2.5  # times a rough region's largest error
_SMALL_PIECE = 0.25  # of its neighbour's area


class Joining:
    """Errors up to `exact` are rounding. None may come to be over `most`."""

    def __init__(self, regions: Regions, exact: float, most: float) -> None:
        self._regions, self._exact, self._most = regions, exact, most
        self._members = members_by_label(regions.labels, len(regions.shapes))
        self._areas = [float(regions.mesh.areas[faces].sum()) for faces in self._members]

    def run(self) -> None:
        regions = self._regions
        faces, across = regions.borders(regions.smooth)
        pairs = np.unique(np.column_stack([regions.labels[faces], regions.labels[across]]), axis=0)
        for label in np.unique(pairs[:, 0]).tolist():
            self._measure(label)
        heirs = np.arange(len(regions.shapes) + 1, dtype=np.int32)
        for pair in sorted(pairs[pairs[:, 0] < pairs[:, 1]].tolist(), key=lambda two: -min(self._sizes(two))):
            small, large = sorted(heirs[pair].tolist(), key=self._areas.__getitem__)
            if small != large and self._join(large, small):
                heirs[heirs == small] = large
        heirs[-1] = -1
        regions.labels = heirs[regions.labels]

    def _sizes(self, labels: list[int]) -> list[float]:
        return [self._areas[label] for label in labels]

    def _measure(self, label: int) -> None:
        regions = self._regions
        sample = sample_of(regions.mesh, self._members[label])
        error = float(distances(regions.shapes[label], sample).max())
        regions.leeways[label] = min(_LEEWAY * error, self._most) if error > self._exact else 0.0

    def _tolerance(self, large: int, small: int) -> float:
        """How closely one shape must fit both; 0 if they cannot be one."""
        shapes, leeways = self._regions.shapes, self._regions.leeways
        one, other = shapes[large], shapes[small]
        if one.kind == other.kind == PLANE and np.dot(one.axis, other.axis) < FLAT:
            return 0.0
        if one.kind == other.kind:
            return min(max(leeways[large], leeways[small], _LEEWAY * self._exact), self._most)
        is_piece = leeways[small] or self._areas[small] < _SMALL_PIECE * self._areas[large]
        return max(leeways[large], leeways[small]) if is_piece and leeways[large] else 0.0

    def _join(self, large: int, small: int) -> bool:
        regions, tolerance = self._regions, self._tolerance(large, small)
        both = np.concatenate([self._members[large], self._members[small]])
        if not tolerance or not (shape := self._plainest(regions.shapes[large], both, tolerance)):
            return False
        regions.shapes[large], regions.depths[large] = shape, max(regions.depths[large], regions.depths[small])
        regions.leeways[large] = max(regions.leeways[large], regions.leeways[small])
        self._members[large], self._areas[large] = both, sum(self._sizes([large, small]))
        return True

    def _plainest(self, known: Shape, faces: Ints, tolerance: float) -> Shape | None:
        """The shape of the plainest kind, up to the known one's, that fits the faces."""
        sample = sample_of(self._regions.mesh, faces, tolerance / SIGMAS)
        rows = fit_kinds(thinned(sample, 400), known)[0]
        shapes = (shape_in(rows, kind) for kind in BY_PRICE[: BY_PRICE.index(known.kind) + 1])
        return next((one for one in shapes if is_sound(one) and distances(one, sample).max() <= tolerance), None)
