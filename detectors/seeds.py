"""A first shape for a small patch, which may straddle an edge or hold both sides of a thin wall."""

import math

import numpy as np

from .arrays import Ints
from .cloud import Cloud
from .compiled import kernel
from .fitting import refine
from .flooding import FREE, patch
from .regions import Region, Segmentation
from .samples import Sample, position, size, subset
from .selection import choose, misfit
from .shapes import plane
from .shapes.kinds import residuals
from .shapes.shape import CONE, CYLINDER, PLANE, TORUS, Shape, make, meridian
from .vectors import cross, dot, minus, unit

FEWEST_POINTS = 10
PATCH_POINTS, SMALL_PATCH_POINTS = 48, 20


def flattest_first(cloud: Cloud) -> Ints:
    """The cells in the order that makes the best seeds: the middles of faces, then curves, then edges and clutter."""
    roughness = np.maximum(cloud.roughness / cloud.noise, 0.7) + 5 * cloud.roughness / cloud.reach
    return np.argsort(roughness.astype(np.float32), kind="stable").astype(np.int32)


def seed_at(segmentation: Segmentation, cell: int, curved: bool) -> Region | None:
    """A shape that fits most free points round the cell. Without `curved`, only the cheap planes are tried."""
    cloud, claims, trust = segmentation.cloud, segmentation.claims, segmentation.trust
    sample = patch(cloud, claims, cell, PATCH_POINTS)
    if sample.shape[1] < FEWEST_POINTS:
        return None
    limit = 1.5 * trust.scatter
    shape, scatter = refine(plane.estimate(sample), sample, 3)
    if scatter > limit and curved:
        shape, scatter, _ = choose(sample, shape, trust.warp)
        side = _far_sheet(shape, scatter, sample)
        if scatter > limit and 1.5 * FEWEST_POINTS < side.shape[1] < sample.shape[1]:
            shape, scatter, _ = choose(side, shape, trust.warp)
    if scatter <= limit:
        return Region(shape, scatter)
    flat, agreeing = consensus_plane(sample, trust.scatter)
    if agreeing.shape[1] >= max(FEWEST_POINTS, 0.4 * sample.shape[1]):
        return Region(*refine(flat, agreeing, 3))
    for neighbour in _revolved_neighbours(segmentation, cell) if curved else ():
        band, agreeing = consensus_band(sample, neighbour, trust.scatter)
        if agreeing.shape[1] >= max(FEWEST_POINTS, 0.3 * sample.shape[1]):
            return Region(band, trust.scatter)
    if curved and sample.shape[1] > 1.3 * SMALL_PATCH_POINTS:
        shape, scatter, _ = choose(patch(cloud, claims, cell, SMALL_PATCH_POINTS), shape, trust.warp)
    return Region(shape, scatter) if scatter <= limit else None


@kernel
def consensus_plane(sample: Sample, sigma: float) -> tuple[Shape, Sample]:
    """The plane through three of the points that most of the others lie on, and those that do."""
    count = size(sample)
    best, least = plane.estimate(sample), math.inf
    for trial in range(40):
        a = position(sample, trial * 7 % count)
        b = position(sample, (trial * 7 + 1 + trial * 11 % (count // 2)) % count)
        c = position(sample, (trial * 7 + count - 1 - trial * 5 % (count // 2 - 1)) % count)
        shape = make(PLANE, a, unit(cross(minus(b, a), minus(c, a))), 0.0, 0.0)
        score = misfit(shape, sample, sigma)
        if score < least and dot(shape.axis, shape.axis) > 0.5:
            best, least = shape, score
    return best, _close_to(best, sample, sigma)


def _revolved_neighbours(segmentation: Segmentation, cell: int) -> list[Shape]:
    cloud = segmentation.cloud
    labels = segmentation.claims.owner[cloud.start[cloud.links[cell].clip(0)]].tolist()
    shapes = [segmentation.regions[label].shape for label in dict.fromkeys(labels) if label != FREE]
    return [shape for shape in shapes if shape.kind in (CYLINDER, CONE, TORUS)][:2]


@kernel
def consensus_band(sample: Sample, neighbour: Shape, sigma: float) -> tuple[Shape, Sample]:
    """The shoulder or collar on a neighbour's axis that most points lie on. One point fixes either."""
    best, least = neighbour, math.inf
    for i in range(size(sample)):
        reach = meridian(neighbour.origin, neighbour.axis, position(sample, i))[0]
        shoulder = make(PLANE, position(sample, i), neighbour.axis, 0.0, 0.0)
        for shape in (shoulder, make(CYLINDER, neighbour.origin, neighbour.axis, reach, 0.0)):
            score = misfit(shape, sample, sigma)
            if score < least:
                best, least = shape, score
    return best, _close_to(best, sample, sigma)


@kernel
def _close_to(shape: Shape, sample: Sample, sigma: float) -> Sample:
    values = residuals(shape, sample)
    for i in range(len(values)):
        values[i] = abs(values[i])
    return subset(sample, values, 2.5 * sigma)


@kernel
def _far_sheet(shape: Shape, scatter: float, sample: Sample) -> Sample:
    values, total = residuals(shape, sample), 0.0
    for i in range(len(values)):
        total += min(abs(values[i]), 1.5 * scatter)
    two_sheets = total > 0.85 * scatter * len(values)  # Gaussian noise gives 0.74, and two sheets 1
    return subset(sample, values, 0.0 if two_sheets else -math.inf)


def one_sheet(shape: Shape, scatter: float, sample: Sample) -> tuple[Shape, float] | None:
    """If the shape lies between the two sides of a thin wall: one of them, and its scatter."""
    side = _far_sheet(shape, scatter, sample)
    if not FEWEST_POINTS < side.shape[1] < sample.shape[1]:
        return None
    sheet, sheet_scatter = refine(shape, side, 12)
    return (sheet, sheet_scatter) if sheet_scatter < 0.25 * scatter else None
