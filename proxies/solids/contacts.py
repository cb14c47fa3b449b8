"""How the two surfaces beside a chain meet: across each other, smoothly, or not at all."""

from typing import NamedTuple

import numpy as np

from ...detectors.arrays import Flags, Floats
from ...detectors.shapes.surface import Surface
from .curves import evenly
from .meeting import Pair, meet, sines

# In slacks. Between touching surfaces the labels are in doubt over a wider band than at a crease.
_FARTHEST_CREASE, _FARTHEST_TANGENT, _FARTHEST_SEAM = 3.0, 5.0, 12.0
_TANGENT_SINE, _CREASE_SINE = 0.03, 0.6
_WIDEST_TANGENT_GAP = 0.5  # in tolerances


class Contact(NamedTuple):
    """Equations for `meet`."""

    surfaces: tuple[Surface, ...]  # with any plane that the curve is known to lie in
    touching: tuple[Pair, ...]
    tangent: bool
    tolerance: float
    slack: float

    @property
    def reach(self) -> float:
        """How far the skin may be from where they meet."""
        smooth = _FARTHEST_TANGENT if self.touching else _FARTHEST_SEAM
        return self.slack * (smooth if self.tangent else _FARTHEST_CREASE)

    def nearest(self, points: Floats) -> tuple[Floats, Floats]:
        return meet(self.surfaces, self.touching, points, self.slack)

    def gaps(self, points: Floats) -> Floats:
        return np.max([np.abs(surface.slopes(points)[0]) for surface in self.surfaces], axis=0)

    def holds_at(self, points: Floats) -> Flags:
        nearest, misses = self.nearest(points)
        return (misses < self.tolerance) & (np.linalg.norm(nearest - points, axis=1) < self.reach)


def contact_along(surfaces: tuple[Surface, ...], rough: Floats, slack: float, tolerance: float) -> Contact:
    tolerance = max([tolerance, *(surface.tolerance for surface in surfaces)])
    crease = Contact(surfaces, (), False, tolerance, slack)
    if len(surfaces) < 2 or all(surface.kind == "plane" for surface in surfaces):
        return crease
    pair, probes = (surfaces[0], surfaces[1]), evenly(rough, 9)[1:-1]
    if np.median(sines(pair, probes)) > _CREASE_SINE:
        return crease
    seam = _seam(pair)
    smooth = Contact((*pair, seam) if seam else pair, () if seam else (pair,), True, tolerance, slack)
    points, misses = smooth.nearest(probes)
    near = np.linalg.norm(points - probes, axis=1).max() < smooth.reach
    touches = misses.max() < _WIDEST_TANGENT_GAP * tolerance and sines(pair, points).max() < _TANGENT_SINE
    return smooth if near and touches else crease


def _seam(pair: Pair) -> Surface | None:
    """The plane in which one tube runs on into another. At its sides they curve alike, so normals cannot place it."""
    tube, bend = (surface.shape for surface in sorted(pair, key=lambda surface: surface.kind))
    kinds = sorted(surface.kind for surface in pair)
    if kinds == ["cylinder", "torus"]:
        normal = np.cross(bend.axis, np.cross(tube.axis, bend.axis))
    elif kinds == ["torus", "torus"]:
        twist, offset = np.cross(tube.axis, bend.axis), np.subtract(tube.origin, bend.origin) / bend.form
        normal = twist if np.linalg.norm(twist) > 0.1 else np.cross(bend.axis, offset)
    else:
        return None
    if (length := np.linalg.norm(normal)) < 0.1:  # they are coaxial
        return None
    return Surface.new("plane", {"point": bend.origin, "normal": normal / length})
