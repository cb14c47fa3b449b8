"""Moves that leave fewer regions: merge two that are one surface, and dissolve one that its neighbours explain."""

from typing import NamedTuple

import numpy as np

from .arrays import Floats, Ints
from .cloud import Cloud
from .compiled import lean_kernel
from .connectivity import contacts
from .fitting import refine
from .flooding import INLIER_SIGMAS, draw
from .regions import Region, Segmentation
from .samples import PRECISION, Sample
from .selection import PRICES, choose, cost, explains, misfit, turn_between
from .shapes.kinds import distance, is_proper, normal, residuals
from .shapes.shape import PLANE, Shape, load
from .vectors import along, dot, row

_REGION_PRICE = 30.0  # in squared sigmas, on top of the price of its kind
_SAMPLE_POINTS = 200


class Border(NamedTuple):
    """Where two regions meet."""

    a: int
    b: int
    smooth: float  # the share of it where their normals agree
    step: float  # the mean distance between the two shapes along it, in noise sigmas


def borders(segmentation: Segmentation) -> list[Border]:
    found, count = contacts(segmentation.cloud, segmentation.claims.owner), len(segmentation.regions)
    smooth, steps = np.empty((2, len(found)))
    _compare(segmentation.cloud, segmentation.shape_table(), found, smooth, steps)
    pairs, pair_of, lengths = np.unique(found[:, 0] * np.int64(count) + found[:, 1], return_inverse=True, return_counts=True)
    means = [(np.bincount(pair_of, values) / lengths).tolist() for values in (smooth, steps)]
    return [Border(*divmod(pair, count), *rest) for pair, *rest in zip(pairs.tolist(), *means, strict=True)]


@lean_kernel
def _compare(cloud: Cloud, shapes: Floats, found: Ints, smooth: Floats, steps: Floats) -> None:
    for i in range(len(found)):
        a, b, cell = load(shapes, found[i, 0]), load(shapes, found[i, 1]), found[i, 2]
        center = row(cloud.centers, cell)
        foot = along(center, normal(a, center), -distance(a, center))
        step = abs(distance(b, foot))
        smooth[i] = abs(dot(normal(a, center), normal(b, center))) > 0.9 and step < cloud.reach[cell]
        steps[i] = step / cloud.noise[cell]


def merge(segmentation: Segmentation, shared: list[Border]) -> None:
    regions, members = segmentation.regions, segmentation.members()
    labels = np.arange(len(regions))
    refused = set()
    smooth = [border for border in shared if border.smooth >= 0.5]
    for border in sorted(smooth, key=lambda border: -max(len(members[border.a]), len(members[border.b]))):
        large, small = sorted((int(labels[border.a]), int(labels[border.b])), key=lambda label: -len(members[label]))
        attempt = (large, small, len(members[large]), len(members[small]))
        if large == small or attempt in refused or regions[large].settled or regions[small].settled:
            continue
        pair = _Pair(segmentation, regions[large], regions[small], members[large], members[small])
        if region := pair.as_one_shape() or pair.as_one_warped_surface(border.step):
            regions[large], members[large] = region, np.concatenate([members[large], members[small]])
            labels[labels == small] = large
        else:
            refused.add(attempt)
    kept, new_labels = np.unique(labels, return_inverse=True)
    if len(kept) < len(regions):
        segmentation.renumber(new_labels, [regions[label] for label in kept])


class _Pair:
    """A region and a smaller one beside it."""

    def __init__(self, segmentation: Segmentation, large: Region, small: Region, large_members: Ints, small_members: Ints) -> None:
        self.cloud, self.trust = segmentation.cloud, segmentation.trust
        self.large, self.small, self.small_members = large, small, small_members
        self.share = len(small_members) / len(large_members)
        self.large_sample = draw(self.cloud, large_members, _SAMPLE_POINTS)
        self.small_sample = draw(self.cloud, small_members, _SAMPLE_POINTS)

    def _both(self) -> Sample:
        few = draw(self.cloud, self.small_members, max(30, round(_SAMPLE_POINTS * self.share)))
        return np.concatenate([self.large_sample, few], axis=1)

    def _stands_for_both(self, shape: Shape) -> bool:
        saved = PRICES[self.large.shape.kind] + PRICES[self.small.shape.kind] + _REGION_PRICE - PRICES[shape.kind]
        warp = self.trust.warp
        return is_proper(shape) and all(
            explains(shape, region.shape, sample, region.scatter, saved, warp, 1 + warp / 2)
            for region, sample in ((self.small, self.small_sample), (self.large, self.large_sample))
        )

    def as_one_shape(self) -> Region | None:
        if self._stands_for_both(self.large.shape):
            return self.large
        if self.share < 0.02:
            return None
        shape, scatter = refine(self.large.shape, self._both(), 6)
        if not self._stands_for_both(shape):
            shape, scatter, _ = choose(self._both(), shape, self.trust.warp)
            if not self._stands_for_both(shape):
                return None
        return Region(shape, scatter)

    def as_one_warped_surface(self, step: float) -> Region | None:
        """Two pieces that meet with no step and hardly a bend. The smaller the piece, the more it may curl."""
        small = self.share < 0.1
        most_turn = self.trust.warp * (14 if small and self.large.shape.kind == PLANE else 8 if small else 4)
        most_step = self.trust.outer_band(self.large) if small else 0.7 * self.trust.band(self.large)
        if step > most_step or turn_between(self.large.shape, self.small.shape, self.small_sample) >= most_turn:
            return None
        region = self.large if small else Region(*refine(self.large.shape, self._both(), 6))
        if not self.trust.fixed_band:
            _widen_noise(self.cloud, region.shape, self.small_members, self.trust.band(region))
        return region


@lean_kernel
def _widen_noise(cloud: Cloud, shape: Shape, members: Ints, band: float) -> None:
    """Expect more error where these points are, so that they stay in the shape's band and weigh less in its fit."""
    for point in members:
        cell = cloud.cell_of[point]
        cloud.noise[cell] = max(cloud.noise[cell], abs(distance(shape, row(cloud.points, point))) / band)


def dissolve(segmentation: Segmentation, shared: list[Border]) -> None:
    """Free the regions whose points lie on their neighbours, such as a false fillet along a noisy edge."""
    regions, members, trust = segmentation.regions, segmentation.members(), segmentation.trust
    around: list[list[int]] = [[] for _ in regions]
    for border in shared:
        around[border.a].append(border.b)
        around[border.b].append(border.a)
    kept = [True] * len(regions)
    for label in sorted(range(len(regions)), key=lambda label: len(members[label])):
        region, count = regions[label], len(members[label])
        others = [regions[other] for other in around[label] if kept[other] and 2 * len(members[other]) > count]
        if others and count and not region.settled:
            sample = draw(segmentation.cloud, members[label], _SAMPLE_POINTS)
            nearest = np.abs([residuals(other.shape, sample) / trust.outer_band(other) for other in others]).min(axis=0)
            gain = cost(nearest, 1 / INLIER_SIGMAS) - misfit(region.shape, sample, trust.outer_band(region) / INLIER_SIGMAS)
            kept[label] = gain / len(nearest) >= 1.3 + (PRICES[region.shape.kind] + _REGION_PRICE) / count
    segmentation.keep(kept)
