"""With a `count`, what a method leaves unassigned is approximated too, so that any surface gets its primitives."""

import math
from typing import Any

import numpy as np

from ..progress import Progress
from .approximation.overshoot import overshoot
from .approximation.surfaces import approximate_cells, on_surfaces
from .arrays import Ints
from .flooding import FREE, draw
from .limits import Limits, conform
from .methods.hierarchy import approximate
from .regions import Region, Segmentation
from .samples import principal_axes
from .shapes.shape import PLANE

_LOOSE = 0.3  # of a region's spread: how far its extent may reach beyond it
_CRUMBS = 0.01  # of a cloud: so much is left along the edges of any scan


def cover_cells(segmentation: Segmentation, options: dict[str, Any], progress: Progress) -> None:
    conform(segmentation, Limits.of(options, segmentation.size))
    if segmentation.trust.warp:
        pairs = zip(segmentation.regions, segmentation.members(), strict=True)
        segmentation.keep([not _is_loose(segmentation, region, members) for region, members in pairs])
    cloud = segmentation.cloud
    sizes = np.diff(cloud.start)
    free = np.bincount(cloud.cell_of[segmentation.claims.owner == FREE], minlength=len(sizes))
    chosen = (2 * free > sizes) & on_surfaces(segmentation)
    if (share := sizes[chosen].sum() / sizes.sum()) > _CRUMBS:
        count = proxies_wanted(options["count"], len(segmentation.regions), share)
        approximate_cells(approximate, segmentation, chosen, count, options, progress)


def _is_loose(segmentation: Segmentation, region: Region, members: Ints) -> bool:
    """Whether a curved shape only strings together some bumps of a free-form surface."""
    if region.settled or region.shape.kind == PLANE:
        return False
    sample = draw(segmentation.cloud, members, 256)
    return overshoot(region.shape, sample) > (_LOOSE * principal_axes(sample)[2][0]) ** 2


def proxies_wanted(count: int, found: int, share: float) -> int:
    """Enough to make up the count, and no fewer than the uncovered share of it. The merge tree removes any excess."""
    return max(count - found, math.ceil(share * count))
