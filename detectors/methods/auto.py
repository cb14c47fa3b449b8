"""The default method: grow a region from each cell that is still free, flattest first."""

from dataclasses import replace
from typing import Any

import numpy as np

from ...progress import Progress
from ..arrays import Flags, Ints
from ..finishing import improve
from ..flooding import FREE
from ..growth import Grown, grow
from ..regions import Segmentation
from ..rims import find_rims
from ..seeds import seed_at
from ..shapes.shape import PLANE
from ..soundness import is_sound, is_tile

# Seeds come best first, so a long run of failures means that only clutter is left.
_FAILURES_FOR_CURVES, _FAILURES = 60, 200
_TILE_FAILURE = 0.1  # a free-form surface says little about the seeds that follow it
_BATCH = 64


def propose(segmentation: Segmentation, order: Ints, options: dict[str, Any], progress: Progress) -> None:
    """Whole surfaces first; then, once their borders are settled, the narrow faces between them."""
    _sweep(segmentation, order, progress, narrow=False)
    improve(segmentation)
    if segmentation.trust.exact:
        find_rims(segmentation)
    else:
        order = order[_beside_regions(segmentation)[order]]
    _sweep(segmentation, order, progress, narrow=True)


def _beside_regions(segmentation: Segmentation) -> Flags:
    """The cells whose surroundings the first sweep changed. Any other would fail again, unless it was put off."""
    claimed = np.append(segmentation.pieces().label[: len(segmentation.cloud.centers)] != FREE, False)
    return claimed[:-1] | claimed[segmentation.cloud.links].any(axis=1)


def _sweep(segmentation: Segmentation, order: Ints, progress: Progress, narrow: bool) -> None:
    """Try each cell that has enough free points."""
    cloud = segmentation.cloud
    spare = np.append(segmentation.pieces().free, 0)  # free points beyond those that a seed needs
    spare[:-1] -= np.maximum((0.15 if narrow else 0.4) * np.diff(cloud.start), 2)
    failures, total = 0.0, len(order)
    while len(order := order[spare[order] >= 0]) and failures < _FAILURES:
        progress(1 - len(order) / total, "Growing surfaces")
        batch, order = order[:_BATCH], order[_BATCH:]
        for cell in batch.tolist():
            if spare[cell] < 0:
                continue
            grown = _grow_from(segmentation, cell, curved=failures < _FAILURES_FOR_CURVES)
            sound = grown is not None and is_sound(segmentation, grown.region, grown.members)
            if grown and sound and _is_ready(segmentation, grown, narrow):
                grown.region.chosen_from = 0  # from a small sample, with its neighbours' points in it
                segmentation.add(grown.region, grown.members)
                np.subtract.at(spare, cloud.cell_of[grown.members], 1.0)
                failures *= 0.9
            else:
                spare[cloud.links[cell, :4]] = -1
                if grown:
                    spare[cloud.cell_of[grown.members]] = -1
                failures += _TILE_FAILURE if sound else 1


def _grow_from(segmentation: Segmentation, cell: int, curved: bool) -> Grown | None:
    trust, seed = segmentation.trust, seed_at(segmentation, cell, curved)
    if seed is None:
        return None
    grown = grow(segmentation, cell, replace(seed), trust.band)
    bent = grown and seed.shape.kind == PLANE != grown.region.shape.kind
    if grown and bent and not trust.warp and grown.region.scatter > 1.25 * trust.scatter:
        # With no warp to excuse that scatter, it has bent round an edge to take in the next face.
        return grow(segmentation, cell, seed, trust.band, retype=False)
    return grown


def _is_ready(segmentation: Segmentation, grown: Grown, narrow: bool) -> bool:
    if is_tile(segmentation, grown):
        return False
    # Exact rows of points on several rims lie on many false shapes, so those wait until the rims are found.
    return narrow or grown.region.orderly or grown.region.shape.kind == PLANE or not segmentation.trust.exact
