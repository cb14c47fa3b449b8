"""Rigid placements."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray
from scipy.spatial.transform import Rotation

Array = NDArray[np.float64]
X, Y, Z = np.eye(3)


def unit(vectors: ArrayLike) -> Array:
    return np.asarray(vectors) / np.linalg.norm(vectors, axis=-1, keepdims=True)


@dataclass(frozen=True)
class Frame:
    origin: Array
    axes: Array  # right-handed rows x, y, z

    @classmethod
    def at(cls, x: float = 0, y: float = 0, z: float = 0, turn: float = 0) -> "Frame":
        """An upright frame, turned about its z."""
        return cls.along([x, y, z], Z, [np.cos(turn), np.sin(turn), 0])

    @classmethod
    def along(cls, origin: ArrayLike, z: ArrayLike, x: ArrayLike | None = None) -> "Frame":
        """A frame with this z, whose x is as near as it can be to the given one."""
        z = unit(z)
        y = unit(np.cross(z, np.eye(3)[np.abs(z).argmin()] if x is None else x))
        return cls(np.asarray(origin, float), np.array([np.cross(y, z), y, z]))

    @classmethod
    def random(cls, origin: ArrayLike, rng: np.random.Generator) -> "Frame":
        return cls(np.asarray(origin, float), Rotation.random(rng=rng).as_matrix())

    def to_world(self, points: ArrayLike) -> Array:
        return points @ self.axes + self.origin

    def to_local(self, points: Array) -> Array:
        return (points - self.origin) @ self.axes.T

    def place(self, child: "Frame") -> "Frame":
        """A frame that was given in this one's coordinates, in the world's."""
        return Frame(self.to_world(child.origin), child.axes @ self.axes)
