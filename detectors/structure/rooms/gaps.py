"""The empty rectangles among the points of a wall, which are given as places along it and heights over its foot."""

from collections.abc import Iterator
from itertools import product

import numpy as np
from scipy import ndimage

from ...arrays import Flags, Floats, Ints

CELL = 0.05
SMALLEST = 6  # cells each way: less may be empty by chance
_FEW = 0.2  # of the share of cells that the wall fills elsewhere


class Elevation:
    """A wall seen from the front, as a grid."""

    def __init__(self, length: float, top: Floats) -> None:
        self.shape = int(length / CELL) + 1, int(top[:, 1].max() / CELL) + 1
        places, heights = (np.arange(count) * CELL for count in self.shape)
        self.beyond = heights + CELL > np.interp(places, *top.T)[:, None]

    def occupied(self, points: Floats) -> Flags:
        bordered = np.zeros(np.add(self.shape, 2), bool)
        bordered[tuple((points[:, i] / CELL + 1).clip(0, self.shape[i] + 1).astype(np.intp) for i in (0, 1))] = True
        return bordered[1:-1, 1:-1]

    def filled(self, points: Floats) -> Flags:
        """The cells with points, but for lone strays in a wall that is otherwise dense."""
        occupied = self.occupied(points)
        crowds = ndimage.uniform_filter(occupied.astype(np.float32), 5)
        return occupied & (crowds > 0.15 * np.median(crowds[occupied])) if occupied.any() else occupied


def empty_rectangles(blocked: Flags) -> Iterator[Ints]:
    """As [[left, right], [bottom, top]] in cells, the largest of each gap first.

    One that may have been cut short by strays comes twice, the first time grown past them.
    """
    gaps = ndimage.label(ndimage.grey_opening(~blocked, SMALLEST, mode="constant"))[0]
    few = _FEW * blocked.sum() / max(np.sum(gaps == 0), 1)
    for label, window in enumerate(ndimage.find_objects(gaps), 1):
        empty = gaps[window] == label
        while (box := _largest(empty)) is not None:
            empty[slice(*box[0]), slice(*box[1])] = False
            box += [[part.start] for part in window]
            if not np.array_equal(grown := _grown(box.copy(), blocked, few), box):
                yield grown
            yield box


def _grown(box: Ints, blocked: Flags, few: float) -> Ints:
    """Past the rows and columns in which only strays block it, unless the wall just thins out there."""
    for axis, end in product((0, 1), (0, 1)):
        shares = np.moveaxis(blocked, axis, 0)[:, slice(*box[1 - axis])].mean(axis=1)
        ahead = shares[box[axis, 1] :] if end else shares[: box[axis, 0]][::-1]
        steps = int(np.argmax(np.append(ahead >= few, True)))
        if steps > 1 and (steps == len(ahead) or ahead[steps : steps + 2].max() > 3 * few):
            box[axis, end] += (2 * end - 1) * steps
    return box


def _largest(empty: Flags) -> Ints | None:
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
    return outwards[near], share_of(points[near, 1 - axis], low, high)


def share_of(places: Floats, start: float, stop: float) -> float:
    """The share of a stretch, in parts of about 20 cm, that has any of the places."""
    count = max(2, round((stop - start) / 0.2))
    parts = (places[(places > start) & (places < stop)] - start) / (stop - start) * count
    return np.count_nonzero(np.bincount(parts.astype(np.intp))[:count]) / count


def count_in(points: Floats, box: Floats) -> int:
    """Of the points well inside the box."""
    (left, right), (bottom, top) = box + np.array([CELL, -CELL])
    places, heights = points.T
    return np.count_nonzero((places > left) & (places < right) & (heights > bottom) & (heights < top))
