"""Histograms of oriented gradients, in windows at several scales."""

from typing import Any

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from numpy.typing import NDArray
from scipy.ndimage import correlate1d, uniform_filter

from ...arrays import Singles
from .grids import dot, resized
from .shots import CELL, Shot, places, shrunk

SIDE = 6  # of a patch, in cells
BINS = 12
CHANNELS = BINS + 3
LENGTH = SIDE * SIDE * CHANNELS + 2
_SCALES = (1, 0.5**0.5, 0.5)
_LUMA = np.array([0.3, 0.59, 0.11], np.float32)


def gradients(picture: NDArray[np.uint8]) -> tuple[Singles, Singles]:
    """Across and down, of the root of brightness over its mean: neither exposure nor shade hides an edge."""
    brightness = picture.astype(np.float32) @ _LUMA + 8
    root = np.sqrt(brightness / brightness.mean())
    slope, blur = np.array([-1, -3, 0, 3, 1]) / 10, np.array([1, 6, 12, 6, 1]) / 26
    across, down = (correlate1d(correlate1d(root, slope, axis), blur, 1 - axis) for axis in (1, 0))
    return across, down


def histograms(across: Singles, down: Singles) -> Singles:
    """For each cell: its orientations and its brighter side, both against the cells around, and its contrast."""
    rows, columns = (count // (CELL // 2) for count in across.shape)
    strength = np.sqrt(across * across + down * down)
    turn = (np.arctan2(down, across) * np.float32(BINS / np.pi) + BINS).ravel()
    lower = turn.astype(np.intp)
    upper_share = (turn - lower).astype(np.float32) * strength.ravel()
    y, x = (np.arange(count) // (CELL // 2) for count in across.shape)
    slots = 2 * BINS + 2
    slot = (y[:, None] * columns + x).ravel() * slots + lower
    sums = np.bincount(slot, strength.ravel() - upper_share, rows * columns * slots)
    sums += np.bincount(slot + 1, upper_share, len(sums))
    signed = resized(sums.astype(np.float32).reshape(rows, columns, slots), (rows // 2, columns // 2))
    signed[..., :2] += signed[..., -2:]
    angles = np.arange(2 * BINS, dtype=np.float32) * np.float32(np.pi / BINS)
    sides = signed[..., :-2] @ np.column_stack([np.cos(angles), np.sin(angles)])
    unsigned = signed[..., :BINS] + signed[..., BINS:-2]
    energy = dot(unsigned, unsigned) + np.float32(1e-4)
    around = np.sqrt(uniform_filter(energy, (3, 3, 1)) / 2 + energy / 2)
    return np.dstack([np.sqrt(np.abs(unsigned) / around), sides / around / 3, np.log(energy) / 16])


def pyramid(shot: Shot) -> list[Singles]:
    shapes = ([CELL * round(scale * count) for count in shot.cells] for scale in _SCALES)
    return [histograms(*gradients(shrunk(shot.picture, tuple(shape)))) for shape in shapes]


def windows(grid: NDArray[Any], side: int = SIDE) -> NDArray[Any]:
    """A view of shape (..., rows, columns, side, side, channels)."""
    return np.moveaxis(sliding_window_view(sliding_window_view(grid, side, -3), side, -3), -3, -1)


def descriptors(level: Singles) -> Singles:
    """(rows, columns, LENGTH): each window's histograms, and its place, without which a floor looks like a wall."""
    patches = windows(level)
    shape = patches.shape[:2]
    return np.concatenate(
        [patches.reshape(*shape, -1), (places(shape)[..., :2] - 0.5) * shape[::-1] / level.shape[1::-1]],
        axis=2,
        dtype=np.float32,
    )
