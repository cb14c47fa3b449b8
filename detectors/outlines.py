"""The outline, with its holes, of points on a plane: what is left when every wide empty disc is taken away."""

import math

import numpy as np

from .arrays import Floats, Ints
from .compiled import formula, kernel, lean_kernel

MOST_PIXELS = 320  # along the longer side
_WIDEST_DISC = 24  # in pixels
_MARGIN = 2
_SMALLEST_LOOP = 6  # pixel edges
_STRAY = 1.3  # in pixels: how far a straightened loop may leave the traced one


def outline(coordinates: Floats, radii: Floats, spacing: float) -> list[Floats]:
    """Loops round the (n, 2) coordinates. An empty disc beside a point is outside if it has that point's radius."""
    low, high = coordinates.min(axis=0), coordinates.max(axis=0)
    pixel = max(spacing, (high - low).max() / MOST_PIXELS)
    radii = np.clip(radii / pixel, 1.5, _WIDEST_DISC)
    margin = math.ceil(radii.max()) + _MARGIN
    width, height = ((high - low) / pixel).astype(int) + 2 * margin + 1
    inside = np.zeros((height, width), np.int32)
    _close(inside, *np.zeros((2, height, width)), (coordinates - low) / pixel + margin, radii)
    corners, ends = np.empty((2 * inside.size, 2)), np.empty(inside.size, np.int32)
    ends = ends[: _trace(inside, np.zeros_like(inside), corners, ends, np.empty(len(corners), np.int32))]
    corners = np.clip((corners[: ends[-1] if len(ends) else 0] - margin) * pixel + low, low, high)
    loops = [corners[start:stop] for start, stop in zip([0, *ends[:-1]], ends, strict=False)]
    return loops or [rectangle(np.column_stack([low, high]))]


def rectangle(bounds: Floats) -> Floats:
    (left, right), (bottom, top) = bounds.tolist()
    return np.array([[left, bottom], [right, bottom], [right, top], [left, top]])


@formula
def _stamp(image: Floats, x: int, y: int, radius: float, value: float) -> None:
    """Raise the pixels of a disc to the value."""
    for line in range(max(y - int(radius), 0), min(y + int(radius) + 1, image.shape[0])):
        half = int(math.sqrt(radius * radius - (line - y) ** 2))
        for column in range(max(x - half, 0), min(x + half + 1, image.shape[1])):
            image[line, column] = max(image[line, column], value)


@lean_kernel
def _close(inside: Ints, covered: Floats, taken: Floats, coordinates: Floats, radii: Floats) -> None:
    """Grow each point to its disc, then let each empty pixel on the rim take as much back."""
    for i in range(len(coordinates)):
        x, y = int(coordinates[i, 0]), int(coordinates[i, 1])
        if not inside[y, x]:
            inside[y, x] = 1
            _stamp(covered, x, y, radii[i], radii[i])
    height, width = inside.shape
    for y in range(1, height - 1):
        for x in range(1, width - 1):
            if covered[y, x] == 0:
                radius = max(covered[y - 1, x], covered[y + 1, x], covered[y, x - 1], covered[y, x + 1])
                if radius > 0:
                    _stamp(taken, x, y, radius, 1.0)
    for y in range(height):
        for x in range(width):
            inside[y, x] |= (covered[y, x] > 0) & (taken[y, x] == 0)


@lean_kernel
def _trace(inside: Ints, seen: Ints, corners: Floats, ends: Ints, following: Ints) -> int:
    """Walk each border with the inside on the left, and straighten it. Returns the number of loops."""
    loops = count = 0
    for first_y in range(1, inside.shape[0]):
        for first_x in range(inside.shape[1]):
            if not inside[first_y, first_x] or inside[first_y - 1, first_x] or seen[first_y, first_x]:
                continue
            x, y, step_x, step_y, start = first_x, first_y, 1, 0, count
            while count == start or (x, y, step_x) != (first_x, first_y, 1):
                seen[y, x] |= step_x == 1
                corners[count, 0], corners[count, 1] = x + 0.5 + step_y / 2, y + 0.5 - step_x / 2
                count += 1
                if not inside[y + step_y, x + step_x]:
                    step_x, step_y = -step_y, step_x
                elif inside[y + step_y - step_x, x + step_x + step_y]:
                    x, y, step_x, step_y = x + step_x + step_y, y + step_y - step_x, step_y, -step_x
                else:
                    x, y = x + step_x, y + step_y
            count = start + (_straighten(corners[start:count], following) if count - start > _SMALLEST_LOOP else 0)
            if count - start < 3:
                count = start
            else:
                ends[loops], loops = count, loops + 1
    return loops


@lean_kernel
def _straighten(loop: Floats, following: Ints) -> int:
    """Douglas-Peucker, in place. Returns the number of corners kept."""
    size = len(loop)
    following[0], following[size // 2] = size // 2, size
    start = count = 0
    while start < size:
        stop = following[start]
        x, y = loop[start, 0], loop[start, 1]
        along_x, along_y = loop[stop % size, 0] - x, loop[stop % size, 1] - y
        length = along_x * along_x + along_y * along_y
        farthest, most = start, 0.0 if stop - start >= size // 2 else _STRAY**2
        for i in range(start + 1, stop):
            share = min(max(((loop[i, 0] - x) * along_x + (loop[i, 1] - y) * along_y) / length, 0.0), 1.0)
            square = (loop[i, 0] - x - share * along_x) ** 2 + (loop[i, 1] - y - share * along_y) ** 2
            if square > most:
                farthest, most = i, square
        if farthest > start:
            following[start], following[farthest] = farthest, stop
        else:
            loop[count, 0], loop[count, 1] = x, y
            start, count = stop, count + 1
    return count
