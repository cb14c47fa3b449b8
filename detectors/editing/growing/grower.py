"""From rays to a primitive.

The detector's own result is the guide: it has settled the borders between surfaces, which no lone shape can. Where
the rays meet one of its primitives, of the kind that is wanted, that is the answer. Anywhere else a shape is fitted to
what was brushed and spread from there, up to the guide's other primitives.
"""

from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np

from ....errors import PrimitivaError
from ....options import KINDS
from ....progress import Progress
from ...arrays import Flags, Floats, Ints
from ...grouping import members_by_label
from ...model import Primitive
from ...seeds import FEWEST_POINTS
from ...selection import PRICES, turn_between
from ..corrections import shape_at
from ..patches import MOST_FITTED
from ..solving import no_fit, refitted, refitted_as
from ..source import Source
from .ground import Ground
from .on_cloud import CloudGround
from .on_mesh import MeshGround
from .stages import BAND, STAGE_POINTS, Growth, Stages

_MOST_RAYS, _VOTERS = 24, 24
_SEED_COUNTS = (48, 200, 800)  # the least shows a narrow fillet, and the most a wide curve under noise
_AGREED, _BRUSHED = 0.9, 0.1  # shares of the rays
_SLIGHT_TURN = 10.0  # in degrees: a plainer kind that is this close can stand for the guide's


class _Dab(NamedTuple):
    element: int
    place: Floats
    radius: float


class Grower:
    def __init__(self, source: Source, options: dict[str, Any], progress: Progress) -> None:
        self._ground: Ground = (CloudGround if source.faces is None else MeshGround)(source, options, progress)
        self.guide, count = self._ground.guide, len(self._ground.guide.primitives)
        self._rows = members_by_label(self.guide.labels, count)
        self._elements = members_by_label(self._ground.owners, count)
        self._kinds = np.array([*(KINDS.index(one.kind) for one in self.guide.primitives), -1])
        self._stages = Stages(source, self._ground, self._elements)

    def grow(
        self, origins: Floats, directions: Floats, kind: int | None, radius: float, spread: float
    ) -> tuple[Primitive, Ints]:
        """The primitive under the rays, and its rows."""
        dabs = self._dabs(origins, directions, radius, spread)
        labels, counts = np.unique([self._vote(dab, kind) for dab in dabs], return_counts=True)
        label = int(labels[counts.argmax()]) if counts.max() >= _AGREED * len(dabs) else -1
        is_open = np.zeros(len(self._kinds), bool)
        is_open[[*labels[counts > _BRUSHED * len(dabs)], -1]] = True
        if label >= 0 and kind in (None, self._kinds[label]):
            return self.guide.primitives[label], self._rows[label]
        growth = self._plainer(label, kind, is_open) if label >= 0 and kind is not None else None
        ground, fit, band, members, is_open = growth or self._from_seeds(dabs, kind, is_open)
        return ground.finish(fit, band, members, is_open)

    def _dabs(self, origins: Floats, directions: Floats, radius: float, spread: float) -> list[_Dab]:
        *middle, size = self._ground.placement
        some = np.linspace(0, len(origins) - 1, min(len(origins), _MOST_RAYS)).round().astype(int)
        dabs = [
            _Dab(*hit, radius / size + spread * float(np.linalg.norm(hit[1] - origin)))
            for origin, direction in zip((origins[some] - middle) / size, directions[some], strict=True)
            if (hit := self._ground.hit(origin, direction))
        ]
        if not dabs:
            raise PrimitivaError("There is no surface under the pointer")
        return dabs

    def _vote(self, dab: _Dab, kind: int | None) -> int:
        """The guide's label there. A click beside a primitive of the wanted kind is taken to be for it."""
        own = int(self._ground.owners[dab.element])
        if own >= 0 and kind in (None, self._kinds[own]):
            return own
        near = self._ground.owners[self._ground.around(dab.element, dab.place, 0.0, _VOTERS)]
        wanted = near[self._kinds[near] == kind]
        voters = wanted if len(wanted) > _BRUSHED * len(near) else near if own < 0 else np.array([own])
        return int(np.bincount(voters + 1).argmax()) - 1

    def _plainer(self, label: int, kind: int, is_open: Flags) -> Growth | None:
        """The guide's primitive as a plainer kind, such as a warped ceiling as a plane."""
        ground, members = self._ground, self._elements[label]
        known = shape_at(ground.placement, self.guide.primitives[label])
        if PRICES[kind] > PRICES[known.kind] or len(members) < FEWEST_POINTS:
            return None
        sample = ground.sample(members, STAGE_POINTS)
        fit = refitted_as(kind, known, sample)
        if fit is None or turn_between(fit.shape, known, sample) > _SLIGHT_TURN:
            return None
        fit = refitted(fit.shape, ground.sample(members, MOST_FITTED))
        return Growth(ground, fit, BAND * max(fit.scatter, ground.usual), members, is_open)

    def _from_seeds(self, dabs: list[_Dab], kind: int | None, is_open: Flags) -> Growth:
        """Wider seeds are tried while narrow ones come to little, as they do on one step of rounded depth."""
        ground, best, count = self._ground, None, 0
        for fewest in _SEED_COUNTS:
            seeds = np.concatenate([ground.around(*dab, max(fewest // len(dabs), FEWEST_POINTS)) for dab in dabs])
            seeds = seeds[np.sort(np.unique(seeds, return_index=True)[1])]
            seeds = seeds[is_open[ground.owners[seeds]]]
            if len(seeds) <= count or (best and len(best.members) > len(seeds)):
                continue
            count = len(seeds)
            with suppress(PrimitivaError):
                growth = self._stages.grown(seeds, kind, is_open.copy())
                best = growth if best is None or self._stages.is_better(growth, best) else best
        if best is None:
            raise no_fit(kind)
        return best
