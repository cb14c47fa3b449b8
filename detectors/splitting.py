"""Moves that leave more regions: part what is not connected, and a curve that is really two flat faces."""

import math
from dataclasses import replace

import numpy as np

from .compiled import kernel
from .connectivity import components
from .flooding import FREE, draw
from .regions import Region, Segmentation
from .samples import Sample, position, principal_axes, size, subset, thinness
from .seeds import FEWEST_POINTS
from .selection import PRICES, cost, misfit
from .shapes import plane
from .shapes.kinds import residuals
from .shapes.shape import PLANE, Shape
from .solvers import floats
from .vectors import dot, minus

_TOO_THIN = 40.0  # to hide a crease in its noise
_CREASE = math.cos(math.radians(20))  # planes at a smaller angle may just be two halves of the noise


def split_apart(segmentation: Segmentation) -> None:
    """Give each connected piece its own region, and free the crumbs."""
    owner, regions, trust = segmentation.claims.owner, segmentation.regions, segmentation.trust
    # With noise, neighbours take some of a narrow face's points, which leaves it sparser than its cells.
    component, sizes, labels = components(
        segmentation.cloud, owner, segmentation.pieces(), 1.0 + 2 * trust.warp, 1.0 if trust.exact else 2.5 + trust.warp
    )
    fewest = np.array([1 if region.settled else FEWEST_POINTS for region in regions], int)
    kept = sizes >= fewest[labels]
    whole = [region.two_sided or region.settled for region in regions]
    parts: list[Region] = []
    shared: dict[int, int] = {}  # the one part of each region that stays whole
    new_labels = np.full(len(sizes), FREE, np.int32)
    for part, label in zip(np.flatnonzero(kept).tolist(), labels[kept].tolist(), strict=True):
        if label not in shared:
            parts.append(replace(regions[label]))
        new_labels[part] = shared.setdefault(label, len(parts) - 1) if whole[label] else len(parts) - 1
    owner[:] = component
    segmentation.renumber(new_labels, parts)


@kernel
def two_planes(sample: Sample, direction: int) -> tuple[Shape, Shape, float]:
    """Cut the sample across one of its principal directions, and let two planes trade points. Also their cost."""
    center, spread, _ = principal_axes(sample)
    sides, opposite, nearest = floats(size(sample)), floats(size(sample)), floats(size(sample))
    for i in range(size(sample)):
        sides[i] = dot(minus(position(sample, i), center), spread[direction])
    first = second = plane.estimate(sample)
    for _ in range(5):
        for i in range(size(sample)):
            opposite[i] = -sides[i]
        one, other = subset(sample, sides, 0.0), subset(sample, opposite, 0.0)
        if min(size(one), size(other)) < FEWEST_POINTS:
            return first, second, math.inf
        first, second = plane.estimate(one), plane.estimate(other)
        # The bisector parts them without regard to each point's noise, which nearest planes would overfit.
        sign = 1.0 if dot(minus(second.origin, first.origin), first.axis) > 0 else -1.0
        other_sign = 1.0 if dot(minus(first.origin, second.origin), second.axis) > 0 else -1.0
        to_first, to_second = residuals(first, sample), residuals(second, sample)
        for i in range(size(sample)):
            sides[i] = sign * to_first[i] - other_sign * to_second[i]
            nearest[i] = to_first[i] if sides[i] <= 0 else to_second[i]
    return first, second, cost(nearest, 1.0)


def split_creases(segmentation: Segmentation) -> None:
    """In heavy noise, one curved shape can swallow the two sides of a roof or of a box's edge."""
    cloud = segmentation.cloud
    for label, members in enumerate(segmentation.members()):
        region = segmentation.regions[label]
        if region.settled or region.shape.kind == PLANE or region.scatter < 0.5 or len(members) < 4 * FEWEST_POINTS:
            continue
        sample = draw(cloud, members, 400)
        if thinness(sample, region.scatter) > _TOO_THIN:
            continue
        first, second, score = min((two_planes(sample, direction) for direction in (0, 1)), key=lambda fit: fit[2])
        creased = abs(np.dot(first.axis, second.axis)) < _CREASE
        if creased and score + 20 < misfit(region.shape, sample, 1.0) + PRICES[region.shape.kind] / 2:
            everything = draw(cloud, members, len(members))
            nearer_second = np.abs(residuals(second, everything)) < np.abs(residuals(first, everything))
            segmentation.regions[label] = Region(first, region.scatter)
            segmentation.add(Region(second, region.scatter), members[nearer_second])
