"""Which primitives touch, judged from their extents."""

import numpy as np

from ..arrays import Floats, Ints
from ..compiled import formula, lean_kernel
from ..shapes.shape import CONE, CYLINDER, PLANE, TORUS
from ..vectors import dot, minus, row
from .fits import FORM, GRID, ORIGIN, RADIUS, Fits

_MOST_NEIGHBOURS = 32  # on average; only a heap of overlapping shapes has more


def neighbours(fits: Fits) -> Ints:
    """(m, 2) pairs whose boxes meet."""
    low, high = fits.grids.min(axis=2), fits.grids.max(axis=2)
    halves = (high - low) / 2 + fits.gaps[:, None] / 2
    halves[:, :2] += (_sag(fits, 0) * halves[:, :2].max(axis=1))[:, None]
    centers = fits.shapes[:, ORIGIN] + ((low + high)[:, None] / 2 @ fits.frames)[:, 0]
    pairs = np.empty((_MOST_NEIGHBOURS * len(centers), 2), np.int32)
    return pairs[: _fill_pairs(centers, fits.frames.reshape(-1, 3), halves, np.linalg.norm(halves, axis=1), pairs)]


def reaches(fits: Fits, a: Ints, b: Ints) -> np.ndarray:
    """Whether the seen part of each a comes as far as the whole surface of its b, which it is tangent to."""
    frames = fits.frames[b]
    local = frames @ fits.frames[a].transpose(0, 2, 1) @ fits.grids[a]
    local += frames @ (fits.shapes[a, ORIGIN] - fits.shapes[b, ORIGIN])[:, :, None]
    kind, radius, form = fits.kinds[b, None], fits.shapes[b, RADIUS, None], fits.shapes[b, FORM, None]
    reach, height = np.hypot(local[:, 0], local[:, 1]), local[:, 2]
    ruled = (reach - radius - form * height) / np.hypot(1, form)
    rounded = np.hypot(reach - radius * (kind == TORUS), height) - fits.tubes[b, None]
    away = np.where(kind == PLANE, height, np.where((kind == CYLINDER) | (kind == CONE), ruled, rounded))
    sag = (_sag(fits, 0) + _sag(fits, 1)) * fits.tubes
    return (fits.kinds[a] == PLANE) | (np.abs(away).min(axis=1) < fits.gaps[a] + sag[a])


def _sag(fits: Fits, coordinate: int) -> Floats:
    """How far a patch bulges between the points of its grid, as a share of the radius."""
    is_angle = (fits.kinds != PLANE) & ((coordinate == 0) | ((fits.kinds != CYLINDER) & (fits.kinds != CONE)))
    low, high = fits.bounds[:, coordinate].T
    return is_angle * (1 - np.cos((high - low) * GRID[1] / 2))


@lean_kernel
def _fill_pairs(centers: Floats, axes: Floats, halves: Floats, radii: Floats, pairs: Ints) -> int:
    count = 0
    for a in range(len(centers)):
        for b in range(a + 1, len(centers)):
            offset, reach = minus(row(centers, a), row(centers, b)), radii[a] + radii[b]
            if dot(offset, offset) < reach * reach and count < len(pairs) and _meet(axes, halves, a, b, offset):
                pairs[count, 0], pairs[count, 1] = a, b
                count += 1
    return count


@formula
def _meet(axes: Floats, halves: Floats, a: int, b: int, offset: tuple[float, float, float]) -> bool:
    """Whether no face of either box parts them."""
    for face in range(6):
        direction, room = row(axes, 3 * (a if face < 3 else b) + face % 3), 0.0
        for k in range(3):
            room += halves[a, k] * abs(dot(direction, row(axes, 3 * a + k)))
            room += halves[b, k] * abs(dot(direction, row(axes, 3 * b + k)))
        if abs(dot(direction, offset)) > room:
            return False
    return True
