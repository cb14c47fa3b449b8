"""The user's limits on kinds and radii.

They are applied to the finished regions. Searching under them would tile a pipe with planes, or a wall with cylinders.
"""

import math
from dataclasses import dataclass

from .arrays import Ints
from .candidates import fit_kinds
from .flooding import INLIER_SIGMAS, draw
from .regions import Region, Segmentation
from .selection import BY_PRICE, PRICES, misfit
from .shapes.kinds import tightest_radius
from .shapes.shape import PLANE, Shape, shape_in


@dataclass(frozen=True)
class Limits:
    """In working units."""

    kinds: frozenset[int]
    min_radius: float = 0.0
    max_radius: float = math.inf

    def allow(self, shape: Shape) -> bool:
        return shape.kind in self.kinds and (
            shape.kind == PLANE or self.min_radius <= tightest_radius(shape) <= self.max_radius
        )


def conform(segmentation: Segmentation, limits: Limits) -> None:
    """Give each region that breaks the limits an allowed shape that fits it too, or free it."""
    if not all(limits.allow(region.shape) for region in segmentation.regions):
        pairs = zip(segmentation.regions, segmentation.members(), strict=True)
        segmentation.keep(
            [limits.allow(one.shape) or _retype(segmentation, one, members, limits) for one, members in pairs]
        )


def _retype(segmentation: Segmentation, region: Region, members: Ints, limits: Limits) -> bool:
    sample = draw(segmentation.cloud, members, 20_000)
    rows, scatters = fit_kinds(sample, region.shape)
    own = misfit(region.shape, sample, region.scatter)
    for kind in BY_PRICE:
        shape = shape_in(rows, kind)
        if limits.allow(shape) and scatters[kind] <= 1.3 * segmentation.trust.band(region) / INLIER_SIGMAS:
            # A richer kind always fits: a plane is a huge cylinder. It must fit better, on a scan without warp.
            richer = PRICES[kind] > PRICES[region.shape.kind]
            if not richer or (not segmentation.trust.warp and misfit(shape, sample, region.scatter) < own - 16):
                region.shape, region.scatter, region.runner_up = shape, scatters[kind], region.shape.kind
                return True
    return False
