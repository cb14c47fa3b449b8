"""The primitives as the search for assemblies sees them, in working units."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..arrays import Floats, Ints
from ..model import Primitive
from ..relations.fits import AXIS, ORIGIN, Fits
from ..shapes.shape import CONE, CYLINDER, PLANE
from .faces import Faces, faces_of

_NEXT = np.array([1, 2, 0])


@dataclass
class Parts:
    primitives: list[Primitive]
    fits: Fits
    pairs: Ints  # (m, 2): those that may touch, both ways round

    @cached_property
    def origins(self) -> Floats:
        return self.fits.shapes[:, ORIGIN]

    @cached_property
    def axes(self) -> Floats:
        return self.fits.shapes[:, AXIS]

    @cached_property
    def bounds(self) -> Floats:
        """(n, 2, 2): the ranges of u and v."""
        kinds = self.fits.kinds
        is_length = np.column_stack([kinds == PLANE, (kinds == PLANE) | (kinds == CYLINDER) | (kinds == CONE)])
        return self.fits.bounds / np.where(is_length, self.fits.placement.size, 1.0)[..., None]

    @cached_property
    def spans(self) -> Floats:
        """(n, 2): how far u and v run."""
        return self.bounds[:, :, 1] - self.bounds[:, :, 0]

    @cached_property
    def places(self) -> Floats:
        """(n, m, 3): points all over each one's ranges of u and v."""
        return self.fits.grids.transpose(0, 2, 1) @ self.fits.frames + self.origins[:, None]

    @cached_property
    def faces(self) -> Faces:
        return faces_of(self.primitives, self.fits, self.spans.min(axis=1))

    def touching(self, kind: int, other: int) -> Ints:
        kinds = self.fits.kinds[self.pairs]
        return self.pairs[(kinds[:, 0] == kind) & (kinds[:, 1] == other)]


def dots(a: Floats, b: Floats) -> Floats:
    return np.add.reduce(a * b, -1)


def norms(a: Floats) -> Floats:
    return np.sqrt(dots(a, a))


def crosses(a: Floats, b: Floats) -> Floats:
    """As `np.cross`, which takes several times as long on a few vectors."""
    return (a * b.take(_NEXT, -1) - a.take(_NEXT, -1) * b).take(_NEXT, -1)


def frame_of(z: Floats, towards: Floats) -> Floats:
    """Right-handed rows, with x as near to `towards` as it can be."""
    x = towards - (towards @ z) * z
    x = x / norms(x)
    return np.array([x, crosses(z, x), z])
