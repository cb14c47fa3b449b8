"""A pinhole camera that frames what it is shown."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Vectors = NDArray[np.float64]

_STRAYS = 0.05  # the percentage of points on each side that may fall outside the frame
_MARGIN = 1.1


@dataclass
class Camera:
    eye: Vectors
    axes: Vectors  # rows: right, down, forward
    focal: float  # pixels
    center: Vectors  # where the forward axis meets the picture
    width: int
    height: int

    @classmethod
    def framing(cls, points: Vectors, eye: Vectors, forward: Vectors, up: Vectors, size: tuple[int, int]) -> "Camera":
        right = np.cross(forward, up)
        axes = np.array([right, np.cross(forward, right), forward])
        axes /= np.linalg.norm(axes, axis=1, keepdims=True)
        seen = (points - eye) @ axes.T
        seen = seen[seen[:, 2] > 0]
        low, high = np.percentile(seen[:, :2] / seen[:, 2:], [_STRAYS, 100 - _STRAYS], axis=0)
        focal = 1 / max(_MARGIN * ((high - low) / size).max(), 1e-12)
        return cls(eye, axes, focal, np.divide(size, 2) - focal * (low + high) / 2, *size)

    def project(self, points: Vectors) -> Vectors:
        """Column, row and nearness, which is 1 / depth and so is linear across a triangle's picture.

        What is behind the camera has no nearness above 0.
        """
        seen = (points - self.eye) @ self.axes.T
        nearness = np.divide(1, seen[:, 2:], out=np.zeros((len(seen), 1)), where=seen[:, 2:] > 0)
        return np.column_stack([self.center + self.focal * seen[:, :2] * nearness, nearness])
