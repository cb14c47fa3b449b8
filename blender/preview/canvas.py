"""A depth buffer that knows what is nearest at each pixel."""

from itertools import product
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .camera import Camera, Vectors

EMPTY = -1
_SMALLEST_DOT, _LARGEST_DOT = 2, 7  # pixels of radius
_BATCH = 20_000  # triangles at a time, which bounds the memory that their pixels take


class Canvas:
    """Each pixel is one integer, with nearness above the tag, so that the nearest is simply the largest."""

    def __init__(self, camera: Camera) -> None:
        self.camera = camera
        self._pixels = np.zeros((camera.height, camera.width), np.int64)

    @property
    def tags(self) -> NDArray[np.int64]:
        """The tag of what each pixel shows, or `EMPTY`."""
        return (self._pixels & 0xFFFFFFFF) - 1

    @property
    def nearness(self) -> NDArray[np.float32]:
        return (self._pixels >> 32).astype(np.int32).view(np.float32)

    def draw_dots(self, points: Vectors, tags: NDArray[np.integer], radius: float) -> None:
        column, row, nearness = self.camera.project(points).T
        reach = (radius * self.camera.focal * nearness).clip(_SMALLEST_DOT, _LARGEST_DOT)
        widest = int(reach.max(initial=0))
        for right, down in product(range(-widest, widest + 1), repeat=2):
            drawn = np.flatnonzero(reach >= np.hypot(right, down))
            self._draw(column[drawn] + right, row[drawn] + down, nearness[drawn], tags[drawn])

    def draw_triangles(self, points: Vectors, faces: NDArray[np.integer], tags: NDArray[np.integer]) -> None:
        corners = self.camera.project(points)[faces]
        ahead = np.flatnonzero((corners[:, :, 2] > 0).all(axis=1))
        for batch in np.array_split(ahead, 1 + len(ahead) // _BATCH):
            self._fill(corners[batch], tags[batch])

    def _fill(self, corners: Vectors, tags: NDArray[np.integer]) -> None:
        """Cut each triangle into rows, and each row into pixels."""
        order = np.argsort(corners[:, :, 1], axis=1)
        top, middle, bottom = np.take_along_axis(corners, order[:, :, None], axis=1).transpose(1, 0, 2)
        triangle, row = _steps(top[:, 1], bottom[:, 1], self.camera.height)
        top, middle, bottom = top[triangle], middle[triangle], bottom[triangle]
        above = (row < middle[:, 1])[:, None]
        long_side = _crossing(top, bottom, 1, row)
        short_side = _crossing(np.where(above, top, middle), np.where(above, middle, bottom), 1, row)
        ends = long_side[:, 0], short_side[:, 0]
        span, column = _steps(np.minimum(*ends), np.maximum(*ends), self.camera.width)
        self._draw(
            column, row[span], _crossing(long_side[span], short_side[span], 0, column)[:, 2], tags[triangle[span]]
        )

    def _draw(self, column: Vectors, row: Vectors, nearness: Vectors, tags: NDArray[Any]) -> None:
        inside = (column >= 0) & (column < self.camera.width) & (row >= 0) & (row < self.camera.height) & (nearness > 0)
        places = row[inside].astype(np.intp) * self.camera.width + column[inside].astype(np.intp)
        # The bits of positive floats sort as the floats do.
        ranks = nearness[inside].astype(np.float32).view(np.int32).astype(np.int64)
        np.maximum.at(self._pixels.reshape(-1), places, ranks << 32 | tags[inside].astype(np.int64) + 1)


def _steps(start: Vectors, end: Vectors, limit: int) -> tuple[NDArray[np.intp], Vectors]:
    """The pixel centres within each range, and the range of each."""
    first, last = (np.ceil(ends - 0.5).clip(0, limit).astype(np.intp) for ends in (start, end))
    counts = last - first
    owner = np.repeat(np.arange(len(counts)), counts)
    return owner, np.arange(len(owner)) + (first - counts.cumsum() + counts)[owner] + 0.5


def _crossing(start: Vectors, end: Vectors, axis: int, value: Vectors) -> Vectors:
    """Where each segment has this value on an axis."""
    return start + (end - start) * ((value - start[:, axis]) / (end[:, axis] - start[:, axis]))[:, None]
