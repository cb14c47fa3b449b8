"""What every method's regions go through, until each is one connected piece of one surface."""

from .borders import find_borders
from .fitting import refine
from .flooding import draw
from .merging import dissolve, merge
from .regions import Segmentation
from .seeds import FEWEST_POINTS
from .selection import choose
from .shapes.kinds import is_proper
from .soundness import is_sound
from .splitting import split_apart, split_creases

_SAMPLE_POINTS = 768


def refit(segmentation: Segmentation) -> None:
    """Fit each region to its points, choose its kind again if they have changed much, and free it if it is unsound."""
    kept = []
    for region, members in zip(segmentation.regions, segmentation.members(), strict=True):
        if len(members) >= FEWEST_POINTS and not region.settled:
            sample = draw(segmentation.cloud, segmentation.inner(members), _SAMPLE_POINTS)
            shape, region.scatter = refine(region.shape, sample, 4)
            if not (is_proper(shape) and 0.85 * len(members) < region.chosen_from < 1.15 * len(members)):
                shape, region.scatter, region.runner_up = choose(sample, shape, segmentation.trust.warp)
                region.chosen_from = len(members)
            region.shape = shape
        kept.append(len(members) > 0 if region.settled else is_sound(segmentation, region, members))
    segmentation.keep(kept)


def improve(segmentation: Segmentation) -> None:
    """One round of all the moves."""
    segmentation.relabel()
    split_creases(segmentation)
    refit(segmentation)
    dissolve(segmentation, merge(segmentation, find_borders(segmentation)))
    segmentation.relabel()
    split_apart(segmentation)
    refit(segmentation)
