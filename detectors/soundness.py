"""Whether a region is a real surface, and not chance, clutter, or a tile of something free-form."""

import math

from .arrays import Ints
from .compiled import lean_kernel
from .flooding import AGREEMENT, INLIER_SIGMAS, draw
from .growth import Grown
from .regions import Region, Segmentation
from .samples import PRECISION, Sample, position, principal_axes, rough_normal, size
from .shapes.kinds import FREEDOM, normal, tightest_radius
from .shapes.shape import PLANE, Shape
from .vectors import dot

_EVIDENCE = 50.0  # in nats: what a region must show, against points that lie anywhere in its box


@lean_kernel
def _measure(shape: Shape, sample: Sample) -> tuple[float, float, float]:
    """The noise at the points, their narrower spread, and the share whose rough normals agree with the shape."""
    precision = agreeing = 0.0
    for i in range(size(sample)):
        precision += sample[PRECISION, i]
        agreeing += abs(dot(normal(shape, position(sample, i)), rough_normal(sample, i))) > AGREEMENT
    return size(sample) / precision, principal_axes(sample)[2][1], agreeing / size(sample)


def is_sound(segmentation: Segmentation, region: Region, members: Ints) -> bool:
    cloud, trust, shape = segmentation.cloud, segmentation.trust, region.shape
    spare = len(members) - FREEDOM[shape.kind]
    if spare < 6 + FREEDOM[shape.kind] or not region.scatter <= trust.band(region) / 2:
        return False
    noise, width, agreeing = _measure(shape, draw(cloud, members, 128))
    sigma = noise * trust.band(region) / INLIER_SIGMAS
    if width < 2 * sigma or tightest_radius(shape) < (3 + 2 * trust.warp) * sigma:
        return False
    if agreeing < 0.45 + 0.25 * trust.warp and sigma > 0.05 * cloud.spacing[cloud.cell_of[members[0]]]:
        return False
    # Points whose errors are shared count as fewer, and a shape with more freedom finds a place among them sooner.
    sharing = trust.scatter**2 * (1 + trust.warp * (FREEDOM[shape.kind] - 3) / 2)
    return spare * math.log(min(width, tightest_radius(shape)) / (1.5 * sigma)) >= _EVIDENCE * sharing


def is_tile(segmentation: Segmentation, grown: Grown) -> bool:
    """A true surface ends at an edge, or fits as well as the scan allows. A tile fits badly and ends nowhere."""
    (region, members, misses), trust = grown, segmentation.trust
    if region.scatter < 1.25 * trust.scatter:
        return misses > 0.6 * len(members)
    if region.shape.kind == PLANE:
        noise, width, _ = _measure(region.shape, draw(segmentation.cloud, members, 128))
        if width > 40 * noise * region.scatter:
            return False  # such as the ground: flat enough, wherever it ends
    rim = min(0.5 * len(members), 17 * math.sqrt(len(members)))  # the points in a ring of cells round it
    return misses > 0.5 * rim
