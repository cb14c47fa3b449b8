"""The step that follows a vote, a draw or a fit: take a shape's connected points, refit it, and keep it if sound."""

import numpy as np

from ..arrays import Flags, Ints
from ..connectivity import components
from ..fitting import refine
from ..flooding import FREE, draw, flood
from ..grouping import members_by_label
from ..growth import Grown
from ..pieces import gather, no_pieces
from ..regions import Region, Segmentation
from ..seeds import FEWEST_POINTS
from ..selection import choose
from ..shapes.shape import PLANE, Shape
from ..soundness import is_sound, is_tile
from ..vectors import ZERO

_REFITS, _SAMPLE_POINTS = 12, 256
_PATIENCE = 12  # failures in a row, after which a shape's other seeds are not tried


class Extraction:
    """One pass over a segmentation's free points. Each is open until a candidate has taken it, sound or not."""

    def __init__(self, segmentation: Segmentation, retype: bool) -> None:
        """With `retype`, a candidate may change its kind as it gains points."""
        self.segmentation, self.retype = segmentation, retype
        self.band = segmentation.trust.band(Region(Shape(ZERO, ZERO, 0.0, 0.0, PLANE), segmentation.trust.scatter))
        self.open: Flags = segmentation.claims.owner == FREE

    def open_points(self) -> Ints:
        return np.flatnonzero(self.open).astype(np.int32)

    def open_at(self, cells: Ints, share: float = 0.4) -> Ints:
        """One point for each of these cells that has such a share of open points, in the same order."""
        cloud, points = self.segmentation.cloud, self.open_points()
        bounds = np.searchsorted(points, cloud.start)
        counts = np.diff(bounds)
        cells = cells[(counts >= np.maximum(share * np.diff(cloud.start), 2))[cells]]
        return points[bounds[cells] + counts[cells] // 2]

    def clusters(self) -> list[Ints]:
        """The connected sets of open points that could hold a surface, largest first."""
        cloud, labels = self.segmentation.cloud, np.where(self.open, 0, FREE).astype(np.int32)
        pieces = no_pieces(cloud)
        gather(cloud, labels, pieces)
        component, sizes, _ = components(cloud, labels, pieces, 1.0, 1.0)
        members = members_by_label(component, len(sizes))
        return [members[one] for one in np.argsort(-sizes, kind="stable") if sizes[one] >= 2 * FEWEST_POINTS]

    def take(self, shape: Shape, seed: int, least: float = FEWEST_POINTS) -> bool:
        """Whether the piece of the shape at this seed point became a region. A piece under `least` stays open."""
        if not self.open[seed]:
            return False
        grown = self._connected(shape, self.segmentation.cloud.cell_of[seed].item(), least)
        return grown is not None and self.settle(grown)

    def take_all(self, shape: Shape, seeds: Ints) -> bool:
        """Whether any piece became a region. A shape may have several, such as the tops of tables of one height."""
        failures, before = 0, len(self.segmentation.regions)
        while len(seeds := seeds[self.open[seeds]]) and failures < _PATIENCE:
            failures = 0 if self.take(shape, seeds[0]) else failures + 1
            seeds = seeds[1:]
        return len(self.segmentation.regions) > before

    def settle(self, grown: Grown) -> bool:
        """Close the points, and add their region if it is a real surface."""
        self.open[grown.members] = False
        if not is_sound(self.segmentation, grown.region, grown.members) or is_tile(self.segmentation, grown):
            return False
        grown.region.chosen_from = 0  # so that finishing checks its kind against its final points
        self.segmentation.add(grown.region, grown.members)
        return True

    def _connected(self, shape: Shape, cell: int, least: float) -> Grown | None:
        """The shape's connected points after least-squares refits, if there are at least `least`."""
        cloud, claims, trust = self.segmentation.cloud, self.segmentation.claims, self.segmentation.trust
        region, before = Region(shape, trust.scatter), 0
        for refits in range(_REFITS):
            band = trust.band(region) if refits else 2 * self.band
            count, misses = flood(cloud, claims, region.shape, band, cell, len(cloud.points), True)
            if count < max(FEWEST_POINTS, least / 2 if refits >= 2 else 0):
                return None
            if refits >= 2 and count < 1.05 * before:
                break
            sample, before = draw(cloud, claims.members[:count], _SAMPLE_POINTS), count
            if self.retype and (refits == 1 or region.scatter > 1.2 * trust.scatter):
                region.shape, region.scatter, _ = choose(sample, region.shape, trust.warp)
            else:
                region.shape, region.scatter = refine(region.shape, sample, 5)
        return Grown(region, claims.members[:count], misses) if count >= least else None
