"""Primitive-driven region growing.

From each seed, flattest first, a shape of one fixed kind takes the neighbours that lie within its band and share its
normal, and is refitted as it goes. If the surface goes on where that shape stops, the richer kinds are tried too.
"""

from typing import Any

import numpy as np

from ...progress import Progress
from ..arrays import Ints
from ..candidates import fit_kinds
from ..finishing import improve
from ..flooding import draw
from ..growth import Grown, grow
from ..regions import Region, Segmentation
from ..seeds import seed_at
from ..selection import BY_PRICE
from ..shapes.shape import shape_in
from .extraction import Extraction

_OPEN_SHARES = (0.4, 0.15)  # of a seed's cell, in each sweep: whole faces, then the narrow ones between them
_PATIENCE = 100  # seeds come best first, so this many more failures than successes mean that only clutter is left
_ENDED = 0.1  # the most peeling of a region that stopped at its surface's edge
_GAIN = 1.2  # how many times as many points a richer kind must reach
_SAMPLE_POINTS = 256


def propose(segmentation: Segmentation, order: Ints, options: dict[str, Any], progress: Progress) -> None:
    for sweep, share in enumerate(_OPEN_SHARES):
        if sweep:
            improve(segmentation)
        extraction, failures = Extraction(segmentation, retype=False), 0
        seeds = extraction.open_at(order, share)
        total = len(seeds)
        while len(seeds := seeds[extraction.open[seeds]]) and failures < _PATIENCE:
            progress((sweep + 1 - len(seeds) / total) / len(_OPEN_SHARES), "Growing regions")
            grown = _largest_region(segmentation, segmentation.cloud.cell_of[seeds[0]].item())
            failures = max(failures - 10, 0) if grown and extraction.settle(grown) else failures + 1
            seeds = seeds[1:]


def _largest_region(segmentation: Segmentation, cell: int) -> Grown | None:
    seed = seed_at(segmentation, cell, curved=True)
    best = _attempt(segmentation, cell, seed) if seed else None
    while best and not _has_ended(segmentation, best) and (richer := _outgrown(segmentation, cell, best)):
        best = richer
    return best


def _attempt(segmentation: Segmentation, cell: int, region: Region) -> Grown | None:
    grown = grow(segmentation, cell, region, segmentation.trust.band, retype=False)
    return grown._replace(members=grown.members.copy()) if grown else None


def _has_ended(segmentation: Segmentation, grown: Grown) -> bool:
    return grown.peeling < _ENDED and grown.region.scatter < 1.2 * segmentation.trust.scatter


def _outgrown(segmentation: Segmentation, cell: int, best: Grown) -> Grown | None:
    """The plainest kind that, started on this region's points, grows clearly farther or fits clearly better."""
    sample = draw(segmentation.cloud, best.members, _SAMPLE_POINTS)
    shapes, scatters = fit_kinds(sample, best.region.shape)
    for kind in BY_PRICE:
        if kind == best.region.shape.kind or not scatters[kind] < min(best.region.scatter, 1.15 * np.min(scatters)):
            continue
        grown = _attempt(segmentation, cell, Region(shape_in(shapes, kind), float(scatters[kind])))
        if grown and _worth(segmentation, grown) > _GAIN * _worth(segmentation, best):
            return grown
    return None


def _worth(segmentation: Segmentation, grown: Grown) -> float:
    """Its points, discounted by any scatter above the usual."""
    return len(grown.members) / max(grown.region.scatter / segmentation.trust.scatter, 1) ** 2
