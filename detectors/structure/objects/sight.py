"""What a scan from one place tells beyond its points: where the rays passed freely, and what they could not reach."""

from typing import NamedTuple

import numpy as np

from ...arrays import Floats, Ints
from ..site import Site
from .placing import Placements
from .training import VIEWS, Example

_ROWS = 200  # of the panorama, from straight up to straight down
_PROBES = 128  # of an example
_MARGIN, _BLUR = 0.1, 0.02  # by which ranges may differ: in metres, and for each metre
_BEHIND = 1.15  # times as far
_LOWEST, _ROOMY = 0.3, 1.2  # metres from a viewpoint to the lowest points, and to most: it is inside no object
_JUDGED = 50_000  # points, for whether a place is their viewpoint
_STEPS = 0.7 * np.array([[1, 0, 0], [0, 1, 0], [-1, 0, 0], [0, -1, 0]])  # metres to the places that it is compared with
_CLEARER, _FEW = 0.5, 0.001  # it hides less than this part of what each of those does, by this share of the points
_NEAREST = 0.01  # metres


class Glimpse(NamedTuple):
    """By placement: shares of the side of the example that faces the scanner, and its distance."""

    met: Floats  # where the rays end
    pierced: Floats  # where they pass through
    blank: Floats  # where none came back, as beyond the edge of a frame
    distance: Floats


class Sight:
    """The least and the greatest range in each direction."""

    def __init__(self, eye: Floats, points: Floats) -> None:
        self._eye = eye
        pixels, ranges = self._projected(points)
        self._nearest, self._farthest = np.full(2 * _ROWS**2, np.inf), np.zeros(2 * _ROWS**2)
        np.minimum.at(self._nearest, pixels, ranges)
        np.maximum.at(self._farthest, pixels, ranges)

    def hidden_share(self, points: Floats) -> float:
        """Of points that lie well behind others. From a true viewpoint, only those at the edges of things do."""
        pixels, ranges = self._projected(points)
        return float(np.mean(ranges > _BEHIND * self._nearest[pixels] + _MARGIN))

    def towards(self, points: Floats) -> Floats:
        """Unit vectors from the points to the eye."""
        offsets = self._eye - points
        return offsets / np.linalg.norm(offsets, axis=1, keepdims=True).clip(_NEAREST)

    def glimpse(self, example: Example, placements: Placements) -> Glimpse:
        toward = self._eye - placements.centers
        faces = example.shown[:_PROBES, (np.einsum("ijk,ik->ij", placements.axes, toward) @ VIEWS.T).argmax(axis=1)].T
        probes = example.shell.points[:_PROBES] * placements.stretches[:, None] @ placements.axes
        pixels, ranges = self._projected(probes + placements.centers[:, None])
        margins, is_blank = _MARGIN + _BLUR * ranges, self._farthest[pixels] == 0
        is_pierced = ~is_blank & (ranges + margins < self._nearest[pixels])
        is_met = ~is_blank & ~is_pierced & (ranges - margins < self._farthest[pixels])
        met, pierced, blank = ((faces & [is_met, is_pierced, is_blank]).sum(axis=2)) / faces.sum(axis=1).clip(1)
        return Glimpse(met, pierced, blank, np.linalg.norm(toward, axis=1))

    def _projected(self, points: Floats) -> tuple[Ints, Floats]:
        x, y, z = np.moveaxis(points - self._eye, -1, 0).astype(np.float32, order="C")
        ranges = np.sqrt(x * x + y * y + z * z).clip(_NEAREST)
        rows = (np.arccos((z / ranges).clip(-1, 1)) * (_ROWS / np.pi)).astype(np.int32).clip(max=_ROWS - 1)
        columns = ((np.arctan2(y, x) + np.pi) * (_ROWS / np.pi)).astype(np.int32) % (2 * _ROWS)
        return rows * 2 * _ROWS + columns, ranges.astype(float)


def sight_of(site: Site) -> Sight | None:
    """From the scan's only viewpoint. Where it names none, its origin may be one, as scanners measure from there."""
    if len(site.viewpoints):
        return Sight(site.viewpoints[0], site.points) if len(site.viewpoints) == 1 else None
    origin, few = site.frame.level(np.zeros(3)), site.points[:: len(site.points) // _JUDGED + 1]
    if origin[2] < _LOWEST or np.median(np.linalg.norm(few - origin, axis=1)) < _ROOMY:
        return None
    hidden = Sight(origin, few).hidden_share(few)
    is_viewpoint = all(hidden < _CLEARER * Sight(origin + step, few).hidden_share(few) - _FEW for step in _STEPS)
    return Sight(origin, site.points) if is_viewpoint else None
