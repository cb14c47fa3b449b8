"""The default method: grow a region from each cell that is still free, flattest first."""

import numpy as np

from ...progress import Progress
from ..arrays import Ints
from ..finishing import improve
from ..flooding import FREE
from ..growth import grow
from ..regions import Segmentation
from ..rims import find_rims
from ..seeds import seed_at
from ..soundness import is_sound, is_tile

# Seeds come best first, so a long run of failures means that only clutter is left.
_FAILURES_FOR_CURVES, _FAILURES = 60, int(__import__('os').environ.get('F',200))
_BATCH = 64
import os, collections
LOG = os.environ.get('LOG')
STATS = collections.Counter()


def propose(segmentation: Segmentation, order: Ints, seed: int, progress: Progress) -> None:
    """Whole surfaces first; then, once their borders are settled, the narrow faces between them."""
    STATS['trust'] = '%.2f %.2f %d' % tuple(vars(segmentation.trust).values())[:3]
    _sweep(segmentation, order, 0.4, progress)
    improve(segmentation)
    if segmentation.trust.exact:
        find_rims(segmentation)
    _sweep(segmentation, order, 0.15, progress)


def _sweep(segmentation: Segmentation, order: Ints, least_free: float, progress: Progress) -> None:
    """Try each cell in which this share of the points is free."""
    cloud = segmentation.cloud
    spare = np.bincount(cloud.cell_of[segmentation.claims.owner == FREE], minlength=len(order) + 1)
    spare[:-1] -= np.ceil(np.maximum(least_free * np.diff(cloud.start), 2)).astype(int)
    failures, total = 0.0, len(order)
    while len(order := order[spare[order] >= 0]) and failures < _FAILURES:
        progress(1 - len(order) / total, "Growing surfaces")
        batch, order = order[:_BATCH], order[_BATCH:]
        for cell in batch.tolist():
            if spare[cell] < 0:
                continue
            STATS['seed'] += 1
            seed = seed_at(segmentation, cell, curved=failures < _FAILURES_FOR_CURVES)
            grown = seed and grow(segmentation, cell, seed, segmentation.trust.band)
            if LOG and grown: print('   ', grown.region.shape.kind, len(grown.members), 'scatter %.2f' % grown.region.scatter, grown.misses, 'sound', is_sound(segmentation, grown.region, grown.members), 'tile', is_tile(segmentation, grown))
            if grown and is_sound(segmentation, grown.region, grown.members) and not is_tile(segmentation, grown):
                grown.region.chosen_from = 0  # from a small sample, with its neighbours' points in it
                segmentation.add(grown.region, grown.members)
                np.subtract.at(spare, cloud.cell_of[grown.members], 1)
                failures *= 0.9
            else:
                spare[cloud.links[cell, :4]] = -1
                if grown:
                    STATS['unsound'] += 1
                    spare[cloud.cell_of[grown.members]] = -1
                failures += 1
