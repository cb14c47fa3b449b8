"""Moves that leave fewer regions: merge two that are one surface, and dissolve one that its neighbours explain."""

import numpy as np

from .arrays import Ints
from .borders import Borders
from .cloud import Cloud
from .compiled import lean_kernel
from .fitting import refine
from .flooding import INLIER_SIGMAS, draw
from .regions import Region, Segmentation
from .samples import FLOOR, Sample, centroid, position, size
from .selection import PRICES, choose, cost, explains, misfit, turn_between
from .shapes.kinds import distance, is_proper, normal, residuals, tightest_radius
from .shapes.shape import PLANE, Shape
from .vectors import ZERO, Vector, along, row

_REGION_PRICE = 30.0  # in squared sigmas, on top of the price of its kind
_DEEPEST_WARP = 40.0  # in sigmas
_SAMPLE_POINTS = 200


def merge(segmentation: Segmentation, borders: Borders) -> Borders:
    """Join neighbours that meet smoothly and are one surface, the largest first. Returns the borders that remain."""
    regions, members = segmentation.regions, segmentation.members()
    labels, sizes = np.arange(len(regions)), np.array([len(own) for own in members])
    smooth = borders.pairs[borders.smooth >= 0.5 * borders.length]
    across = _across_silhouettes(segmentation, members) if segmentation.trust.warp else []
    smooth = np.array([*smooth, *across], int).reshape(-1, 2)
    refused = set()
    for a, b in smooth[np.argsort(-sizes[smooth].max(axis=1), kind="stable")].tolist():
        large, small = sorted((int(labels[a]), int(labels[b])), key=lambda label: -len(members[label]))
        attempt = (large, small, len(members[large]), len(members[small]))
        if large == small or attempt in refused or regions[large].settled or regions[small].settled:
            continue
        two_sided = any({labels[one], labels[other]} == {large, small} for one, other in across)
        step, overlap = (0.0, 0.0) if two_sided else borders.between(labels, large, small)
        if step < _DEEPEST_WARP and (region := _Pair(segmentation, (large, small), members, step).joined(overlap)):
            region.two_sided = two_sided or regions[large].two_sided
            regions[large], members[large] = region, np.concatenate([members[large], members[small]])
            labels[labels == small] = large
        else:
            refused.add(attempt)
    kept, new_labels = np.unique(labels, return_inverse=True)
    if len(kept) < len(regions):
        segmentation.renumber(new_labels, [regions[label] for label in kept])
    return borders._replace(pairs=new_labels[borders.pairs])


def _across_silhouettes(segmentation: Segmentation, members: list[Ints]) -> list[tuple[int, int]]:
    """Pairs that may be the near and far sides of a mug. A sensor garbles the silhouettes that would join them."""
    curved = [label for label, region in enumerate(segmentation.regions) if region.shape.kind != PLANE]
    if len(curved) < 2:
        return []
    shapes = [segmentation.regions[label].shape for label in curved]
    samples = [draw(segmentation.cloud, members[label], 32) for label in curved]
    centers = np.array([centroid(sample) for sample in samples])
    facings = np.array([mean_normal(shape, sample) for shape, sample in zip(shapes, samples, strict=True)])
    radii = np.array([tightest_radius(shape) for shape in shapes])
    sizes = np.array([len(members[label]) for label in curved])
    pairs = []
    for a in np.flatnonzero(np.linalg.norm(facings, axis=1) > 0.3):  # a shape seen all round has no other side
        close = np.linalg.norm(centers[:a] - centers[a], axis=1) < 2.5 * np.minimum(radii[:a], radii[a])
        opposed = (facings[:a] @ facings[a] < -0.3) & (sizes[:a] < 10 * sizes[a]) & (sizes[a] < 10 * sizes[:a])
        pairs += [(curved[b], curved[a]) for b in np.flatnonzero(close & opposed)]
    return pairs


@lean_kernel
def mean_normal(shape: Shape, sample: Sample) -> Vector:
    total = ZERO
    for i in range(size(sample)):
        total = along(total, normal(shape, position(sample, i)), 1 / size(sample))
    return total


class _Pair:
    """A region and a smaller one beside it."""

    def __init__(self, segmentation: Segmentation, labels: tuple[int, int], members: list[Ints], step: float) -> None:
        self.cloud, self.trust = segmentation.cloud, segmentation.trust
        self.large, self.small = (segmentation.regions[label] for label in labels)
        self.members = [members[label] for label in labels]
        self.large_sample, self.small_sample = (draw(self.cloud, own, _SAMPLE_POINTS) for own in self.members)
        self.share = len(self.members[1]) / len(self.members[0])
        # A warp bends a surface but leaves no step in it. The fewer the points, the less sure a step is.
        self.warp = self.trust.warp * (step < (6 if self.share < 0.1 else 3.5) * self.trust.scatter**0.5)

    def joined(self, overlap: float) -> Region | None:
        layer = overlap > 0.6 and self._is_layer()
        region = self.large if layer else self._as_one_shape() or self._as_one_warped_surface()
        if region and (layer or self.trust.warp) and not self.trust.fixed_band:
            for own in self.members[1:] if region is self.large else self.members:
                widen_noise(self.cloud, region.shape, own, 0.9 * self.trust.outer_band(region))
        return region

    def _is_layer(self) -> bool:
        """Whether the small region is the tail of the large one's noise, or another station's view of it.

        The far side of a thin wall has as many points as the near side, and empty space between them.
        """
        height = np.median(np.abs(residuals(self.large.shape, self.small_sample)))
        close = height < 2.5 * (
            max(self.large.scatter, self.trust.scatter) + max(self.small.scatter, self.trust.scatter)
        )
        parallel = turn_between(self.large.shape, self.small.shape, self.small_sample) < 15
        return self.share < 0.25 and not self.trust.exact and close and parallel

    def _as_one_shape(self) -> Region | None:
        if self._stands_for_both(self.large.shape):
            return self.large
        if self.share < 0.02:
            return None
        shape, scatter = self._refitted()
        sure_of_kind = len(self.members[0]) > 2000 and not self.trust.warp
        if not (sure_of_kind or self._stands_for_both(shape)):
            shape, scatter, _ = choose(self._both(), shape, self.trust.warp)
        return Region(shape, scatter) if self._stands_for_both(shape) else None

    def _as_one_warped_surface(self) -> Region | None:
        """Two pieces that meet with no step and hardly a bend. The smaller the piece, the more it may curl."""
        large, trust, minor = self.large, self.trust, self.share < 0.1
        most_turn = self.warp * (14 if minor and large.shape.kind == PLANE else 8 if minor else 4)
        if (
            turn_between(large.shape, self.small.shape, self.small_sample) >= most_turn
            or np.median(np.abs(residuals(large.shape, self.small_sample))) > _DEEPEST_WARP * trust.scatter
        ):
            return None
        return large if minor else Region(*self._refitted())

    def _both(self) -> Sample:
        few = draw(self.cloud, self.members[1], max(30, round(_SAMPLE_POINTS * self.share)))
        return np.concatenate([self.large_sample, few], axis=1)

    def _refitted(self) -> tuple[Shape, float]:
        """The large shape fitted to both. At its own scatter, a robust fit would ignore the small region."""
        both = self._both()
        lenient = both.copy()
        lenient[FLOOR] = 4 * self.large.scatter
        return refine(refine(self.large.shape, lenient, 4)[0], both, 2)

    def _stands_for_both(self, shape: Shape) -> bool:
        saved = PRICES[self.large.shape.kind] + PRICES[self.small.shape.kind] + _REGION_PRICE - PRICES[shape.kind]
        return (
            is_proper(shape)
            and self._stands_for(shape, self.small, self.small_sample, saved, 2.5)
            and self._stands_for(shape, self.large, self.large_sample, saved, 0.8)
        )

    def _stands_for(self, shape: Shape, region: Region, sample: Sample, saved: float, bent_by_warp: float) -> bool:
        """Two shapes on one surface have shared out its noise, so fitting as well as usual is enough."""
        usual, warp, count = self.trust.scatter, self.warp, sample.shape[1]
        if region.scatter > usual / 2 and misfit(shape, sample, usual) <= 1.2 * count:
            return True
        scatter = max(region.scatter, warp * self.large.scatter)  # a small piece has fitted its own warp
        return explains(shape, region.shape, sample, scatter, saved + bent_by_warp * warp * count, warp, 1 + warp / 2)


@lean_kernel
def widen_noise(cloud: Cloud, shape: Shape, members: Ints, band: float) -> None:
    """Expect more error where these points are, so that they stay in the shape's band and weigh less in its fit."""
    for point in members:
        cell = cloud.cell_of[point]
        cloud.noise[cell] = max(cloud.noise[cell], abs(distance(shape, row(cloud.points, point))) / band)


def dissolve(segmentation: Segmentation, borders: Borders) -> None:
    """Free the regions whose points lie on their neighbours, such as a false fillet along a noisy edge."""
    regions, members, trust = segmentation.regions, segmentation.members(), segmentation.trust
    around = borders.neighbours(len(regions))
    kept = [True] * len(regions)
    for label in sorted(range(len(regions)), key=lambda label: len(members[label])):
        region, count = regions[label], len(members[label])
        others = [regions[other] for other in around[label] if kept[other] and 2 * len(members[other]) > count]
        if others and count and not region.settled:
            sample = draw(segmentation.cloud, members[label], _SAMPLE_POINTS)
            nearest = np.abs([residuals(other.shape, sample) / trust.outer_band(other) for other in others]).min(axis=0)
            gain = cost(nearest, 1 / INLIER_SIGMAS) - misfit(
                region.shape, sample, trust.outer_band(region) / INLIER_SIGMAS
            )
            kept[label] = gain / len(nearest) >= 1.3 + (PRICES[region.shape.kind] + _REGION_PRICE) / count
    segmentation.keep(kept)
