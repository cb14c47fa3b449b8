"""From the solid's coordinates to OpenCASCADE's, which has absolute tolerances and expects millimetres."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike
from OCP.gp import gp_Ax2, gp_Dir, gp_Pnt

from ...detectors.arrays import Floats
from ...proxies.solids.solid import Solid

PRECISION = 1e-7  # millimetres: OpenCASCADE takes nearer points for one
_FINEST = 1e-6  # of the solid's size: gaps as small as the rounding of the file must not count
_FREE_FORM = 0.001  # of the solid's size
_DIGITS = 1e-12  # of a coordinate: what the file keeps of it, which matters far from the origin
# Across any axis that a designer would choose, so that coaxial shapes agree on where their angles start.
_ASKEW = np.array([0.8137, 0.4931, 0.3079])


@dataclass(frozen=True)
class Space:
    scale: float  # millimetres in one of its units
    finest: float  # millimetres: the least length that counts
    tolerance: float  # millimetres that an edge may be from its faces
    free_form_error: float  # millimetres that a B-spline patch may be from its triangles

    @classmethod
    def of(cls, solid: Solid) -> "Space":
        scale = 1000 * (solid.model.units or 0.001)
        size, reach = np.ptp(solid.vertices, axis=0).max() * scale, np.abs(solid.vertices).max() * scale
        finest = max(_FINEST * size, _DIGITS * reach, 10 * PRECISION)
        return cls(scale, finest, max(solid.tolerance * scale, finest), _FREE_FORM * size)

    def local(self, points: ArrayLike) -> Floats:
        return np.asarray(points) * self.scale

    def point(self, point: ArrayLike) -> gp_Pnt:
        return gp_Pnt(*self.local(point))

    def frame(self, origin: ArrayLike, axis: ArrayLike, start: ArrayLike) -> gp_Ax2:
        return gp_Ax2(self.point(origin), gp_Dir(*np.asarray(axis, float)), gp_Dir(*np.asarray(start, float)))


def unit(vectors: Floats) -> Floats:
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True).clip(1e-300)


def across(axis: ArrayLike) -> Floats:
    """A direction across the axis, which is the same for its opposite and nearly so for its neighbours."""
    axis = np.asarray(axis, float)
    guide = _ASKEW if abs(axis @ _ASKEW) < 0.99 else np.roll(_ASKEW, 1)
    return unit(guide - axis * (axis @ guide))
