"""Grow a seed into its whole surface, refitting and retyping it on the way."""

import math
from collections.abc import Callable
from typing import NamedTuple

from .arrays import Ints
from .fitting import refine
from .flooding import draw, flood
from .regions import Region, Segmentation
from .seeds import FEWEST_POINTS, one_sheet
from .selection import choose

_FIRST_STAGE, _STAGES, _SAMPLE_POINTS = 120, 24, 256


class Grown(NamedTuple):
    region: Region
    members: Ints  # valid until the next flood
    misses: int  # points just outside its band, where a smooth surface peels away from it


def grow(segmentation: Segmentation, cell: int, region: Region, band: Callable[[Region], float], largest: float = math.inf, retype: bool = True) -> Grown | None:
    """Each stage at most triples the region, since a fit cannot be trusted far beyond its points."""
    cloud, claims, trust = segmentation.cloud, segmentation.claims, segmentation.trust
    most, before = _FIRST_STAGE, 0
    region.scatter = chosen_scatter = max(region.scatter, 0.3)  # a small patch may fit well by chance
    for stage in range(1, _STAGES + 1):
        count, misses = flood(cloud, claims, region.shape, band(region), cell, most, True)
        if count < FEWEST_POINTS:
            return None
        stalled = count < min(most, 1.1 * before)
        if stage == _STAGES or before >= largest or (stalled and count < 1.3 * region.chosen_from):
            break
        sample = draw(cloud, claims.members[:count], _SAMPLE_POINTS)
        region.shape, region.scatter = refine(region.shape, sample, 4)
        news = count > 2 * region.chosen_from or region.scatter > 1.2 * chosen_scatter
        if not retype:
            region.chosen_from = count
        elif stalled or (news and region.scatter > 1.2 * trust.scatter):
            region.shape, region.scatter, region.runner_up = choose(sample, region.shape, trust.warp)
            region.chosen_from, chosen_scatter = count, region.scatter
        if region.scatter == math.inf:
            return None
        if sheet := one_sheet(region.shape, region.scatter, sample):
            region, count = Region(*sheet), count // 4
        before, most = count, int(min(max(most, (3 if count < 2000 else 6) * count), largest))
    return Grown(region, claims.members[:count], misses)
