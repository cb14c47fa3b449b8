"""The user's limits on kinds and radii.

They are applied to the finished regions. Searching under them would tile a pipe with planes, or a wall with cylinders.
"""

import math
from dataclasses import dataclass
from typing import Any

from ..options import KINDS
from .arrays import Ints
from .candidates import fit_kinds
from .flooding import INLIER_SIGMAS
from .regions import Region, Segmentation
from .selection import BY_PRICE
from .shapes.kinds import FREEDOM, tightest_radius
from .shapes.shape import PLANE, Shape, shape_in


@dataclass(frozen=True)
class Limits:
    """In working units."""

    kinds: frozenset[int]
    min_radius: float = 0.0
    max_radius: float = math.inf

    @classmethod
    def of(cls, options: dict[str, Any], size: float) -> "Limits":
        """From the user's options, where one working unit is `size` of the input's."""
        least, most = options["min_radius"] or 0.0, options["max_radius"] or math.inf
        return cls(frozenset(map(KINDS.index, options["kinds"])), least / size, most / size)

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
    """A richer kind always fits, as a huge cylinder fits a plane. So it is tried only where the choice was close."""
    rows, scatters = fit_kinds(segmentation.sample(region, members, 1000), region.shape)
    for kind in BY_PRICE:
        shape, fits = shape_in(rows, kind), scatters[kind] <= 1.3 * segmentation.trust.band(region) / INLIER_SIGMAS
        if fits and limits.allow(shape) and (FREEDOM[kind] < FREEDOM[region.shape.kind] or kind == region.runner_up):
            region.shape, region.scatter, region.runner_up = shape, scatters[kind], region.shape.kind
            return True
    return False
