"""The camera of a photograph, placed in its room. Needs numpy only."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import Floats


@dataclass
class View:
    """A pinhole. Pixels count from the top left, and the middle of the first is (0, 0)."""

    focal: float  # in pixels
    principal_point: Floats
    size: tuple[int, int]  # width and height
    rotation: Floats  # rows: the camera's right, down and forward in the world, so it takes the world to the camera
    position: Floats
    assumed: list[str] = field(default_factory=list)  # names of the fields that were not measured

    @property
    def matrix(self) -> Floats:
        """Takes a direction in the world to a homogeneous pixel."""
        x, y = self.principal_point
        return np.array([[self.focal, 0, x], [0, self.focal, y], [0, 0, 1]]) @ self.rotation

    def project(self, points: ArrayLike) -> Floats:
        """The pixels of (..., 3) points that are ahead of the camera."""
        seen = (np.asarray(points) - self.position) @ self.matrix.T
        return seen[..., :2] / seen[..., 2:]

    def rays(self, pixels: ArrayLike) -> Floats:
        """The directions of (..., 2) pixels in the world, each as long as takes it to a depth of one."""
        return (np.asarray(pixels) - self.principal_point) / self.focal @ self.rotation[:2] + self.rotation[2]

    def resized(self, size: tuple[int, int]) -> "View":
        """The same camera, for the picture at another size."""
        scales = np.divide(size, self.size)
        middle = (self.principal_point + 0.5) * scales - 0.5
        return replace(self, focal=self.focal * float(scales[np.argmax(size)]), principal_point=middle, size=size)

    def to_dict(self) -> dict[str, Any]:
        return {name: np.asarray(value).tolist() for name, value in vars(self).items()}

    @classmethod
    def from_dict(cls, data: dict[str, Any]) -> "View":
        width, height = data["size"]
        arrays = {name: np.array(data[name], np.float64) for name in ("principal_point", "rotation", "position")}
        return cls(focal=data["focal"], size=(width, height), assumed=data["assumed"], **arrays)
