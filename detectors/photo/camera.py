"""The focal length and rotation of the camera that took a picture, from the picture's straight edges."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from ..arrays import Floats, Ints
from .junctions import Junction


@dataclass(frozen=True)
class Calibration:
    """Pixels are (x, y), with (0, 0) at the middle of the top left one. The camera has x right, y down, z forward."""

    focal: float  # in pixels
    center: Floats
    rotation: Floats  # rows: the world's x, y and z (up) in the camera's axes; y is the one nearer to the view
    segments: Floats  # (n, 2, 2): the ends of each, longest first
    directions: Ints  # the world's axis that each segment follows, or -1
    junctions: tuple[Junction, ...] = ()
    confidence: float = 0.0  # 0 to 1
    assumed: tuple[str, ...] = ()  # of "focal", "heading" and "rotation", what was neither given nor evident
    doubt: str | None = None  # why the picture has too little structure
    headings: tuple[float, ...] = ()  # of things that are turned against the walls: from x about z, under a quarter turn

    def rays(self, pixels: ArrayLike) -> Floats:
        """Through pixels (..., 2), in the camera's axes, with z = 1."""
        across = (np.asarray(pixels, np.float64) - self.center) / self.focal
        return np.concatenate([across, np.ones_like(across[..., :1])], axis=-1)

    @property
    def vanishing_points(self) -> Floats:
        """Of the world's axes, as rows of homogeneous pixels."""
        return self.rotation @ np.array([[self.focal, 0, 0], [0, self.focal, 0], [*self.center, 1]])
