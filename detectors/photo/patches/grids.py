"""Maps of shape (..., rows, columns, channels)."""

from functools import lru_cache

import numpy as np

from ...arrays import Singles

Shape = tuple[int, ...]  # rows and columns


@lru_cache(256)
def _shares(old: int, new: int) -> Singles:
    """(new, old): a triangular filter, which interpolates when it enlarges and averages when it shrinks."""
    places = (np.arange(new) + 0.5) * old / new - 0.5
    shares = np.maximum(1 - np.abs(places[:, None] - np.arange(old)) / max(old / new, 1), 0)
    return (shares / shares.sum(axis=1, keepdims=True)).astype(np.float32)


def _mixed(grid: Singles, down: Singles, across: Singles) -> Singles:
    *batch, rows, columns, channels = grid.shape
    return across @ (down @ grid.reshape(*batch, rows, -1)).reshape(*batch, -1, columns, channels)


def resized(grid: Singles, shape: Shape) -> Singles:
    return _mixed(grid, *map(_shares, grid.shape[-3:-1], shape))


def resized_back(gradient: Singles, shape: Shape) -> Singles:
    """The transpose of resizing from `shape`."""
    down, across = map(_shares, shape, gradient.shape[-3:-1])
    return _mixed(gradient, down.T, across.T)


def pooled(grid: Singles, side: int) -> Singles:
    """The means of squares."""
    down, across = (np.eye(count // side, dtype=np.float32).repeat(side, axis=1) / side for count in grid.shape[-3:-1])
    return _mixed(grid, down, across)


def dot(first: Singles, second: Singles) -> Singles:
    return np.einsum("...i,...i->...", first, second)[..., None]


def unit(vectors: Singles) -> Singles:
    return vectors / np.sqrt(dot(vectors, vectors) + np.float32(1e-12))


def sigmoid(odds: Singles) -> Singles:
    """In a form that cannot overflow."""
    return 0.5 + np.tanh(odds / 2) / 2
