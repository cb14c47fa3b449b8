"""What every method's regions go through, until each is one connected piece of one surface."""

from .arrays import Ints
from .borders import find_borders
from .fitting import refine
from .merging import dissolve, merge
from .regions import Region, Segmentation
from .seeds import FEWEST_POINTS
from .selection import choose
from .shapes.kinds import is_proper
from .soundness import is_sound
from .splitting import split_apart, split_creases

_SAMPLE_POINTS = 768
_EDGE_BIAS = 0.8  # a shape that bends towards its neighbours takes their points, which then bear it out


def refit(segmentation: Segmentation) -> None:
    """Fit each region whose points have changed, retype it if they have changed much, and free the unsound."""
    pairs = zip(segmentation.regions, segmentation.members(), strict=True)
    segmentation.keep([_refit(segmentation, region, members) for region, members in pairs])


def _refit(segmentation: Segmentation, region: Region, members: Ints) -> bool:
    count = len(members)
    if region.settled or count < FEWEST_POINTS:
        return region.settled and count > 0
    if abs(count - region.checked_with) < 0.01 * count:
        return True
    sample = segmentation.sample(region, members, _SAMPLE_POINTS)
    shape, region.scatter = refine(region.shape, sample, 4)
    if not is_proper(shape) or abs(count - region.chosen_from) > 0.15 * count:
        bias = _EDGE_BIAS * segmentation.on_edge[members[:: count // 500 + 1]].mean()
        shape, region.scatter, region.runner_up = choose(sample, shape, segmentation.trust.warp, bias)
        region.chosen_from = count
    region.shape, region.checked_with = shape, count
    return is_sound(segmentation, region, members)


def improve(segmentation: Segmentation) -> None:
    """One round of all the moves, unless the last round has left nothing to do."""
    if segmentation.finished:
        return
    segmentation.relabel()
    split_creases(segmentation)
    refit(segmentation)
    dissolve(segmentation, merge(segmentation, find_borders(segmentation)))
    segmentation.relabel()
    split_apart(segmentation)
    refit(segmentation)
    # Wide, noisy borders and warped surfaces need a second round to settle.
    segmentation.finished = not segmentation.trust.warp and segmentation.on_edge.mean() < 0.04
