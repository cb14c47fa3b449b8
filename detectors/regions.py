"""Regions: shapes that own points of a cloud. Methods propose them, and the shared finishing improves them."""

from dataclasses import dataclass, field

import numpy as np

from .arrays import Floats, Ints
from .cloud import Cloud
from .connectivity import members_by_label
from .flooding import FREE, INLIER_SIGMAS, Claims
from .labelling import Choices, relabel
from .selection import Rules
from .shapes.shape import ROW_WIDTH, Shape, as_row


@dataclass
class Region:
    shape: Shape
    scatter: float  # of its points, where 1 is the expected noise
    runner_up: int = -1
    chosen_from: int = 0  # how many points it had when its kind was chosen


@dataclass
class Segmentation:
    """A cloud's regions, in the order of their labels in `claims.owner`."""

    cloud: Cloud
    rules: Rules
    claims: Claims
    fixed_band: bool  # the user set the tolerance
    regions: list[Region] = field(default_factory=list)

    def band(self, scatter: float) -> float:
        """How many noise sigmas from a shape its points may lie.

        A small patch shows less scatter than the whole of its warped surface will, so it gets room to grow.
        """
        if self.fixed_band:
            return INLIER_SIGMAS
        warp = self.rules.warp
        return INLIER_SIGMAS * max(min(max(scatter, min(warp, 4 * scatter)), 1.6 * warp), self.rules.least_scatter)

    def add(self, region: Region, members: Ints) -> None:
        self.claims.owner[members] = len(self.regions)
        self.regions.append(region)

    def members(self) -> list[Ints]:
        return members_by_label(self.claims.owner, len(self.regions))

    def renumber(self, labels: list[int] | Ints, regions: list[Region]) -> None:
        """Give each old label's points a new label among these regions, or set them FREE."""
        np.take(np.append(labels, FREE).astype(np.int32), self.claims.owner, out=self.claims.owner)
        self.regions = regions

    def keep(self, kept: list[bool]) -> None:
        if not all(kept):
            labels = np.where(kept, np.cumsum(kept) - 1, FREE)
            self.renumber(labels, [region for region, keep in zip(self.regions, kept, strict=True) if keep])

    def shape_table(self) -> Floats:
        return np.array([as_row(region.shape) for region in self.regions]).reshape(-1, ROW_WIDTH)

    def relabel(self) -> Choices:
        """Let the regions compete for the points along their borders."""
        bands = np.array([self.band(region.scatter) for region in self.regions])
        scatters = np.array([max(region.scatter, self.rules.least_scatter) for region in self.regions])
        return relabel(self.cloud, self.claims.owner, self.shape_table(), np.maximum(scatters, bands / 4), bands)
