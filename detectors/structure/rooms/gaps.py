"""The empty rectangles among the points of a wall, which are given as places along it and heights over its foot."""

from collections.abc import Iterator

import numpy as np
from scipy import ndimage

from ...arrays import Flags, Floats

CELL = 0.05
SMALLEST = 6  # cells each way: less may be empty by chance


class Elevation:
    """A wall seen from the front, as a grid."""

    def __init__(self, length: float, top: Floats) -> None:
        self.shape = int(length / CELL) + 1, int(top[:, 1].max() / CELL) + 1
        places, heights = (np.arange(count) * CELL for count in self.shape)
        self.beyond = heights + CELL > np.interp(places, *top.T)[:, None]

    def occupied(self, points: Floats) -> Flags:
        cells = np.floor(points[:, :2] / CELL).astype(np.intp)
        cells = cells[(cells[:, 0] >= 0) & (cells[:, 0] < self.shape[0]) & (cells[:, 1] >= 0)]
        cells = cells[cells[:, 1] < self.shape[1]]
        occupied = np.zeros(self.shape, bool)
        occupied[tuple(cells.T)] = True
        return occupied

    def filled(self, points: Floats) -> Flags:
        """The cells with points, but for lone strays in a wall that is otherwise dense."""
        occupied = self.occupied(points)
        crowds = ndimage.uniform_filter(occupied.astype(np.float32), 5)
        return occupied & (crowds > 0.15 * np.median(crowds[occupied])) if occupied.any() else occupied


def empty_rectangles(blocked: Flags) -> Iterator[Floats]:
    """As [[left, right], [bottom, top]], the largest of each gap first."""
    gaps = ndimage.label(ndimage.grey_opening(~blocked, SMALLEST, mode="constant"))[0]
    for label, window in enumerate(ndimage.find_objects(gaps), 1):
        empty = gaps[window] == label
        while (box := _largest(empty)) is not None:
            empty[slice(*box[0]), slice(*box[1])] = False
            yield (box + [[part.start] for part in window]) * CELL


def _largest(empty: Flags) -> np.ndarray | None:
    rows = np.arange(1, empty.shape[1] + 1)
    heights = rows - np.maximum.accumulate(np.where(empty, 0, rows), axis=1)  # of the empty cells from each one down
    best, most = None, 0
    for width in range(2, len(empty) + 1):
        heights = np.minimum(heights[:-1], heights[1:])
        left, top = divmod(int(heights.argmax()), empty.shape[1])
        if (height := heights[left, top]) < SMALLEST:
            break
        if width >= SMALLEST and width * height > most:
            best, most = np.array([[left, left + width], [top + 1 - height, top + 1]]), width * height
    return best


def along_edge(points: Floats, box: Floats, axis: int, end: int, reach: float) -> tuple[Floats, float]:
    """How far outside an edge of the box the points near it lie, and the share of its length that has any."""
    low, high = box[1 - axis] + [CELL, -CELL]
    outwards = (points[:, axis] - box[axis, end]) * (2 * end - 1)
    near = (outwards > -CELL) & (outwards < reach) & (points[:, 1 - axis] > low) & (points[:, 1 - axis] < high)
    parts = max(2, round((high - low) / 0.2))
    return outwards[near], len(np.unique(np.floor((points[near, 1 - axis] - low) / (high - low) * parts))) / parts
