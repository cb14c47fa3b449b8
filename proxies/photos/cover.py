"""What hides what from a photograph's camera."""

from dataclasses import dataclass

import numpy as np

from ...detectors.arrays import Flags, Floats, Ints, Singles
from ...detectors.photo.view import View

_MOST_PIXELS = 1024  # along the longer side
_MARGIN = 0.75  # pixels: one on an outline is partly of the object, and would draw that on what is behind


@dataclass
class Cover:
    """The nearest object in each pixel. Objects are numbered from 1."""

    view: View
    owners: Ints  # (height, width), and 0 where there is none
    nearness: Singles  # one over its depth

    @classmethod
    def empty(cls, view: View) -> "Cover":
        width, height = size = limited(view.size, _MOST_PIXELS)
        return cls(view.resized(size), np.zeros((height, width), np.int32), np.zeros((height, width), np.float32))

    def add(self, owner: int, triangles: Floats) -> None:
        """Draw (n, 3, 3) corners. In homogeneous pixels, those that reach behind the camera need no clipping."""
        corners = (triangles - self.view.position) @ self.view.matrix.T
        for triangle in corners[(np.linalg.det(corners) < 0) & (corners[..., 2] > 0).any(axis=1)]:
            window = self._window(triangle)
            rows, columns = np.ogrid[window]
            weights = np.linalg.inv(triangle).T
            shares = [np.float32(x * columns) + np.float32(y * rows + constant) for x, y, constant in weights]
            nearness = sum(shares)
            is_nearest = nearness > self.nearness[window]
            for share, slope in zip(shares, np.hypot(*weights.T[:2]), strict=True):
                is_nearest &= share >= -_MARGIN * slope
            np.copyto(self.nearness[window], nearness, where=is_nearest)
            self.owners[window][is_nearest] = owner

    def shows(self, owner: int, pixels: Singles) -> Flags:
        """Whether these (3, ...) homogeneous pixels of an object are in the frame, and hidden by no other."""
        (width, height), depths = self.view.size, pixels[2]
        x, y = pixels[:2] / np.maximum(depths, 1e-20) + 0.5
        is_framed = (depths > 0) & (x >= 0) & (x < width) & (y >= 0) & (y < height)
        places = y.clip(0, height - 1).astype(np.intp) * width + x.clip(0, width - 1).astype(np.intp)
        return is_framed & ((self.owners.take(places) == owner) | (self.nearness.take(places) * depths <= 1))

    def _window(self, triangle: Floats) -> tuple[slice, slice]:
        low, high = np.zeros(2), np.array(self.view.size)
        if (triangle[:, 2] > 0).all():
            pixels = triangle[:, :2] / triangle[:, 2:]
            low, high = np.clip([pixels.min(axis=0) - 1, pixels.max(axis=0) + 2], low, high)
        return slice(int(low[1]), int(high[1])), slice(int(low[0]), int(high[0]))


def limited(size: tuple[int, int], most: int) -> tuple[int, int]:
    """A picture's size, reduced if need be so that neither side has more than `most` pixels."""
    width, height = (max(round(side * min(most / max(size), 1)), 1) for side in size)
    return width, height
