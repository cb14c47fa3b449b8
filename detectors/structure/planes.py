"""A detection's planes as arrays, from which the up direction and the scale are judged."""

from typing import NamedTuple

import numpy as np

from ..arrays import Flags, Floats, Ints
from ..model import Model, Primitive


class Planes(NamedTuple):
    indices: Ints  # of the primitives
    normals: Floats
    centers: Floats
    areas: Floats

    def across(self, direction: Floats, degrees: float) -> Flags:
        return np.abs(self.normals @ direction) > np.cos(np.radians(degrees))

    def along(self, direction: Floats, degrees: float) -> Flags:
        return np.abs(self.normals @ direction) < np.sin(np.radians(degrees))


def planes_of(model: Model, origin: Floats) -> Planes:
    indices = np.flatnonzero([one.kind == "plane" for one in model.primitives]).astype(np.int32)
    planes = [model.primitives[index] for index in indices]
    normals = np.reshape([one.parameters["normal"] for one in planes], (-1, 3))
    centers = np.reshape([one.extent.origin for one in planes], (-1, 3)) - origin
    return Planes(indices, normals, centers, np.array([_area(one) for one in planes]))


def _area(plane: Primitive) -> float:
    loops = [np.transpose(loop) for loop in plane.extent.loops]
    return max(sum(float(u @ np.roll(v, -1) - v @ np.roll(u, -1)) for u, v in loops) / 2, 0.0)
