"""Grow a seed into its whole surface, refitting and retyping it on the way."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from .arrays import Ints
from .cloud import Cloud
from .fitting import refine
from .flooding import EXACT, draw, flood
from .regions import Region, Segmentation
from .seeds import FEWEST_POINTS, one_sheet
from .selection import choose
from .shapes.kinds import is_proper

_FIRST_STAGE, _STAGES, _SAMPLE_POINTS = 120, 24, 256
_TERRACE = 3 * EXACT  # in a noisy scan, only rounding makes anything this flat


class Grown(NamedTuple):
    region: Region
    members: Ints  # valid until the next flood
    misses: int  # points just outside its band, where a smooth surface peels away from it

    @property
    def peeling(self) -> float:
        """About the share of its border at which the surface goes on smoothly."""
        return self.misses / min(0.7 * len(self.members), 20 * math.sqrt(len(self.members)))


def grow(
    segmentation: Segmentation,
    cell: int,
    region: Region,
    band: Callable[[Region], float],
    largest: float = math.inf,
    retype: bool = True,
) -> Grown | None:
    """Spread from the cell in stages, since a fit cannot be trusted far beyond its points. `region` is updated."""
    cloud, claims, trust = segmentation.cloud, segmentation.claims, segmentation.trust
    most, before = _FIRST_STAGE, 0
    region.scatter = chosen_scatter = max(region.scatter, 0.3)  # a small patch may fit well by chance
    for _ in range(_STAGES):
        used, kind = band(region), region.shape.kind
        count, misses = flood(cloud, claims, region.shape, used, cell, most, True)
        if count < FEWEST_POINTS:
            return None
        grown = Grown(region, claims.members[:count], misses)
        bounded = 300 < count < most and grown.peeling < 0.1
        stalled = bounded or count < min(most, 1.1 * before)
        if before >= largest or (stalled and count < 1.3 * region.chosen_from):
            break
        sample = draw(cloud, grown.members, _SAMPLE_POINTS)
        region.shape, region.scatter = refine(region.shape, sample, 16 if trust.exact else 4)
        if region.scatter < _TERRACE and trust.noisy:
            _expect_rounding(cloud, grown.members)
            region.scatter, bounded = 1.0, False
        news = count > 2 * region.chosen_from or region.scatter > 1.2 * chosen_scatter
        content = bounded and not trust.exact and not trust.warp and 0.7 < region.scatter < 1.1
        flattened = not is_proper(region.shape)  # such as an ellipsoid that has spread over both sides of a wall
        if flattened or (stalled and not content) or (news and region.scatter > 1.2 * trust.scatter):
            if retype:  # where the surface goes on, a richer kind gets its chance however little it gains so far
                warp = 0.0 if stalled and grown.peeling > 0.3 else trust.warp
                region.shape, region.scatter, region.runner_up = choose(sample, region.shape, warp)
            region.chosen_from, chosen_scatter = count, region.scatter
        if region.scatter == math.inf:
            return None
        sheet = one_sheet(region.shape, region.scatter, sample)
        if sheet and not (sheet[1] < _TERRACE and trust.noisy):
            region, count = Region(*sheet), count // 4
        elif bounded and region.shape.kind == kind and 0.7 < band(region) / used < 1.3:
            break
        before, most = count, int(min(max(most, (3 if count < 2000 else 6) * count), largest))
    return grown


def _expect_rounding(cloud: Cloud, members: Ints) -> None:
    cells = cloud.cell_of[members]
    cloud.rounding[cells] = np.maximum(cloud.rounding[cells], cloud.noise[cells])
