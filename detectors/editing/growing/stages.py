"""Spreading a shape from seeds, in stages, since a fit cannot be trusted far beyond its points."""

from typing import NamedTuple

import numpy as np

from ...arrays import Flags, Floats, Ints
from ...fitting import refine
from ...reporting import placed
from ...samples import ROWS, Sample, thinness
from ...seeds import FEWEST_POINTS
from ...selection import choose
from ...shapes import plane
from ...shapes.kinds import residuals
from ...shapes.shape import Shape
from ..corrections import shape_at, unplaced
from ..patches import MOST_FITTED, patch_of
from ..solving import Fit, fit_most, no_fit, refitted, refitted_as
from ..source import Source
from .ground import Ground

BAND = 3.3  # in the shape's own scatter
STAGE_POINTS = 400
_MOST_SEEDS, _STAGES, _PROBES = 1500, 10, 48
_AS_CLOSE = 1.2  # one scatter over another
_THIN = 6.0  # a surface is so many times as wide as thick, and a slab of clutter is not


class Growth(NamedTuple):
    ground: Ground
    fit: Fit
    band: float
    members: Ints
    is_open: Flags


class Stages:
    """`elements` are those of each of the guide's primitives."""

    def __init__(self, source: Source, ground: Ground, elements: list[Ints]) -> None:
        self._source, self._ground = source, ground
        probes = [ground.sample(own, _PROBES) for own in elements]
        self._probes = np.hstack([np.empty((ROWS, 0)), *probes])
        self._probed = np.repeat(np.arange(len(probes)), [one.shape[1] for one in probes])
        self._sizes = np.array([len(own) for own in elements])
        shapes = [shape_at(ground.placement, one) for one in ground.guide.primitives]
        self._misfits = self._sums(np.concatenate([[], *map(residuals, shapes, probes)]))

    def grown(self, seeds: Ints, kind: int | None, is_open: Flags) -> Growth:
        """What was brushed sets the tolerance, where it is rougher than the input's other surfaces."""
        ground, few = self._ground.about(seeds), seeds[:: len(seeds) // _MOST_SEEDS + 1].copy()
        patch = patch_of(self._source, ground.rows[few])
        start, chosen = fit_most(patch, kind)
        members = starts = few[np.isin(ground.rows[few], patch.rows[chosen])]
        shape = unplaced(placed(start.shape, patch.placement), ground.placement)
        fit = refitted(shape, ground.sample(members, STAGE_POINTS))
        loosest = max(ground.usual, fit.scatter * (1 + ground.warp / 2))
        for stage in range(_STAGES):
            band, before = BAND * min(max(fit.scatter, ground.usual / 2), loosest), len(members)
            is_open[:-1] |= self._parts_of(fit.shape, before)
            members = ground.spread(fit.shape, band, starts, 4 * max(len(seeds), before), is_open)
            if len(members) < min(FEWEST_POINTS, len(starts)):
                raise no_fit(kind)
            fit = _improved(fit.shape, ground.sample(members, STAGE_POINTS), kind, ground.warp)
            if stage and len(members) < 1.05 * before:
                break
        sample = ground.sample(members, MOST_FITTED)
        fit = refitted(fit.shape, sample)._replace(runner_up=fit.runner_up)
        if kind and refine(plane.estimate(sample), sample, 3)[1] < _AS_CLOSE * fit.scatter:
            raise no_fit(kind)
        return Growth(ground, fit, band, members, is_open)

    def is_better(self, growth: Growth, other: Growth) -> bool:
        is_thin = thinness(growth.ground.sample(growth.members, STAGE_POINTS), growth.fit.scatter) > _THIN
        return is_thin and len(growth.members) > 2 * len(other.members)

    def _parts_of(self, shape: Shape, size: int) -> Flags:
        """The guide's primitives that are smaller than the shape, and lie on it about as closely as on their own."""
        return (self._sums(residuals(shape, self._probes)) < 1.5 * self._misfits) & (self._sizes < size)

    def _sums(self, values: Floats) -> Floats:
        return np.bincount(self._probed, np.hypot(values, 0.5), len(self._sizes)).astype(float)


def _improved(shape: Shape, sample: Sample, kind: int | None, warp: float) -> Fit:
    if kind is None:
        return Fit(*choose(sample, shape, warp))
    return refitted_as(kind, shape, sample) or refitted(shape, sample)
