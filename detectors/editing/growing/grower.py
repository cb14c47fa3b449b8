"""From rays to a primitive.

The detector's own result is the guide: it has settled the borders between surfaces, which no lone shape can. Where
the rays meet one of its primitives, of the kind that is wanted, that is the answer. Anywhere else a shape is fitted to
what was brushed and spread from there, up to the guide's other primitives.
"""

from typing import Any

import numpy as np

from ....errors import PrimitivaError
from ....progress import Progress
from ...arrays import Flags, Floats, Ints
from ...fitting import refine
from ...grouping import members_by_label
from ...model import Primitive
from ...reporting import placed
from ...samples import ROWS, Sample
from ...seeds import FEWEST_POINTS
from ...selection import PRICES, choose, turn_between
from ...shapes import plane
from ...shapes.kinds import residuals
from ...shapes.shape import Shape
from ..corrections import shape_at, unplaced
from ..patches import MOST_FITTED, patch_of
from ..solving import Fit, fit_most, no_fit, refitted, refitted_as
from ..source import Source
from .ground import Ground
from .on_cloud import CloudGround
from .on_mesh import MeshGround

_MOST_RAYS, _MOST_SEEDS = 24, 1500
_SEED_COUNTS = (48, 200, 800)  # the least shows a narrow fillet, and the most a wide curve under noise
_STAGES, _STAGE_POINTS, _PROBES = 10, 400, 48
_BAND = 3.3  # in the shape's own scatter
_MOST_VOTES, _MOST_PROBES = 0.9, 0.75
_SLIGHT_TURN = 10.0  # in degrees: a plainer kind that is this close can stand for the guide's


class Grower:
    def __init__(self, source: Source, options: dict[str, Any], progress: Progress) -> None:
        self.source = source
        self._ground: Ground = (CloudGround if source.faces is None else MeshGround)(source, options, progress)
        guide, count = self._ground.guide, len(self._ground.guide.primitives)
        self._rows, self._elements = members_by_label(guide.labels, count), members_by_label(self._ground.owners, count)
        probes = [self._ground.sample(own, _PROBES) for own in self._elements]
        self._probes = np.hstack([np.empty((ROWS, 0)), *probes])
        self._probed = np.repeat(np.arange(count), [one.shape[1] for one in probes])

    def grow(
        self, origins: Floats, directions: Floats, kind: int | None, radius: float, spread: float
    ) -> tuple[Primitive, Ints]:
        """The primitive under the rays, and its rows."""
        ground, (*middle, size) = self._ground, self._ground.placement
        some = np.linspace(0, len(origins) - 1, min(len(origins), _MOST_RAYS)).round().astype(int)
        hits = [
            (*hit, radius / size + spread * float(np.linalg.norm(hit[1] - origin)))
            for origin, direction in zip((origins[some] - middle) / size, directions[some], strict=True)
            if (hit := ground.hit(origin, direction))
        ]
        if not hits:
            raise PrimitivaError("There is no surface under the pointer")
        votes = np.array([self._vote(element, place) for element, place, _ in hits])
        labels, counts = np.unique(votes, return_counts=True)
        label = int(labels[counts.argmax()]) if counts.max() >= _MOST_VOTES * len(votes) else -1
        is_open = np.zeros(len(self._rows) + 1, bool)
        is_open[[*labels[counts > 0.1 * len(votes)], -1]] = True
        if label >= 0 and (known := self._from_guide(label, kind, is_open)):
            return known
        failure = no_fit(kind)
        for fewest in _SEED_COUNTS:
            seeds = np.concatenate([ground.around(*hit, fewest) for hit in hits])
            seeds = seeds[np.sort(np.unique(seeds, return_index=True)[1])]
            try:
                return self._grown(seeds[is_open[ground.owners[seeds]]], kind, is_open.copy())
            except PrimitivaError as error:
                failure = error
        raise failure

    def _vote(self, element: int, place: Floats) -> int:
        """A scan's surface is strewn with points that noise has left unassigned."""
        owners = self._ground.owners
        if owners[element] >= 0:
            return int(owners[element])
        return int(np.bincount(owners[self._ground.around(element, place, 0.0, 9)] + 1).argmax()) - 1

    def _from_guide(self, label: int, kind: int | None, is_open: Flags) -> tuple[Primitive, Ints] | None:
        ground, primitive = self._ground, self._ground.guide.primitives[label]
        known = shape_at(ground.placement, primitive)
        if kind in (None, known.kind):
            return primitive, self._rows[label]
        if kind is None or PRICES[kind] > PRICES[known.kind] or len(self._elements[label]) < FEWEST_POINTS:
            return None
        sample = ground.sample(self._elements[label], _STAGE_POINTS)
        fit = refitted_as(kind, known, sample)
        if fit is None or turn_between(fit.shape, known, sample) > _SLIGHT_TURN:
            return None
        fit = refitted(fit.shape, ground.sample(self._elements[label], MOST_FITTED))
        return ground.finish(fit, _BAND * max(fit.scatter, ground.usual), self._elements[label], is_open)

    def _grown(self, seeds: Ints, kind: int | None, is_open: Flags) -> tuple[Primitive, Ints]:
        """In stages, since a fit cannot be trusted far beyond its points. What was brushed sets the tolerance."""
        ground, few = self._ground, seeds[:: len(seeds) // _MOST_SEEDS + 1].copy()
        patch = patch_of(self.source, ground.rows[few])
        start, chosen = fit_most(patch, kind)
        members = few[np.isin(ground.rows[few], patch.rows[chosen])]
        shape = unplaced(placed(start.shape, patch.placement), ground.placement)
        fit, starts, count = refitted(shape, ground.sample(members, _STAGE_POINTS)), members, len(seeds)
        loosest = max(ground.usual, fit.scatter)
        for stage in range(_STAGES):
            band, most = _BAND * min(max(fit.scatter, ground.usual / 2), loosest), 4 * max(count, len(members))
            is_open[:-1] |= self._lying_on(fit.shape, band)
            before, members = len(members), ground.spread(fit.shape, band, starts, most, is_open)
            if len(members) < min(FEWEST_POINTS, len(starts)):
                raise no_fit(kind)
            fit = _improved(fit.shape, ground.sample(members, _STAGE_POINTS), kind, ground.warp)
            if stage and len(members) < 1.05 * before:
                break
        sample = ground.sample(members, MOST_FITTED)
        fit = refitted(fit.shape, sample)._replace(runner_up=fit.runner_up)
        if kind and refine(plane.estimate(sample), sample, 3)[1] < 1.2 * fit.scatter:
            raise no_fit(kind)
        return ground.finish(fit, band, members, is_open)

    def _lying_on(self, shape: Shape, band: float) -> Flags:
        """Which of the guide's primitives are only parts of this shape."""
        close = np.abs(residuals(shape, self._probes)) <= band
        counts = np.bincount(self._probed, minlength=len(self._rows))
        return np.bincount(self._probed, close, len(counts)) > _MOST_PROBES * counts


def _improved(shape: Shape, sample: Sample, kind: int | None, warp: float) -> Fit:
    if kind is None:
        return Fit(*choose(sample, shape, warp))
    return refitted_as(kind, shape, sample) or refitted(shape, sample)
