"""Where each billboard is opaque, so that together they look as the asset does in the views.

The cells of one billboard never hide each other, so with the others held, each cell can be judged alone.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...detectors.arrays import Flags, Floats, Singles, unsigned
from ...detectors.compiled import lean_kernel
from ...detectors.raster import EMPTY, Cutouts
from ...detectors.vectors import along, row
from ...progress import Progress
from ..asset import Asset
from .cloud import QUAD
from .layers import Layer
from .views import View

_ROUNDS = 2
# What a cell is worth, as a mean over the views. A pixel of the silhouette that only it covers counts 1.
_STRAY_ALONE, _STRAY_SHARED = -0.8, -0.25  # it covers the background, and no other billboard does, or another does too
_CRACK, _FAR = 0.6, 0.4  # gained if the others show the pixel only this many radii behind the surface, or more
_DEPTH = 0.15  # gained if only it shows a pixel at about the right depth, and lost if it shows one too near
_WITHIN_LAYER = 0.02  # where the views do not mind, neighbours overlap, so that no crack opens
_BURIED = 0.001  # and what lies under the surface is opaque, behind any crack that does
_HOPELESS = -0.25  # it is not judged again
_MOST_CELLS = 1024  # along a side


class Sheet(NamedTuple):
    """A billboard as cells of about a view's pixel."""

    layer: Layer
    drawn: Flags  # whether any surface falls on a cell
    worth: Singles  # above 0 where it is opaque

    @property
    def opaque(self) -> Flags:
        return self.drawn & (self.worth > 0)


class _Tally(NamedTuple):
    """For each pixel of a view, row after row."""

    heights: Singles
    counts: NDArray[np.uint32]  # of the billboards that are opaque there, in a byte for each of the three below
    rows: int
    columns: int
    far: float  # in pixels


_COVERING, _CLOSING, _NEAR = 1, 1 << 8, 1 << 16  # all; those not far behind the surface; those at about its depth


class _Trimmer:
    """One billboard's drawn cells, and where they fall in each view."""

    def __init__(self, asset: Asset, cutouts: Cutouts, layer: Layer, views: list[View], tallies: list[_Tally]) -> None:
        pixel, billboard = views[0].pixel, layer.billboard
        columns, rows = np.ceil(billboard.size / pixel).clip(1, _MOST_CELLS).astype(int)
        fragments = layer.drawn(asset, cutouts, columns, rows)
        self._layer, self._drawn, self._tallies = layer, fragments.triangles != EMPTY, tallies
        self._cells = np.ascontiguousarray(np.argwhere(self._drawn)[:, ::-1] + 0.5)
        heights = fragments.heights[self._drawn]
        is_within = np.abs(heights) <= layer.thickness
        self._prior = np.select([is_within, heights > 0], [_WITHIN_LAYER, _BURIED], -_WITHIN_LAYER)
        self._worth = is_within * _WITHIN_LAYER
        self._grids = np.array([view.project(billboard.at(QUAD[[0, 1, 3]] / (columns, rows))) for view in views])
        self._grids[:, 1:] -= self._grids[:, :1]
        facing = np.abs([view.axes[2] @ billboard.axes[2] for view in views])
        self._weights, self._slack = facing / facing.sum(), 2 * layer.thickness / pixel + 2
        self._count(1)

    def trim(self) -> None:
        self._count(-1)
        judged = self._worth > _HOPELESS
        cells, worth = self._cells[judged], self._prior[judged]
        for grid, tally, weight in zip(self._grids, self._tallies, self._weights, strict=True):
            _judge(cells, grid, self._slack, tally, weight, worth)
        self._worth[judged] = worth
        self._count(1)

    def sheet(self) -> Sheet:
        worth = np.zeros(self._drawn.shape, np.float32)
        worth[self._drawn] = self._worth
        return Sheet(self._layer, self._drawn, worth)

    def _count(self, sign: int) -> None:
        opaque = self._cells[self._worth > 0]
        for grid, tally in zip(self._grids, self._tallies, strict=True):
            _count(opaque, grid, self._slack, tally, sign)


def trimmed(asset: Asset, cutouts: Cutouts, layers: list[Layer], views: list[View], progress: Progress) -> list[Sheet]:
    tallies = [_empty_tally(view) for view in views]
    trimmers = [_Trimmer(asset, cutouts, layer, views, tallies) for layer in layers]
    for step, trimmer in enumerate(trimmers[::-1] * _ROUNDS):
        progress(step / (_ROUNDS * len(layers)), "Trimming billboards")
        trimmer.trim()
    return [trimmer.sheet() for trimmer in trimmers]


def _empty_tally(view: View) -> _Tally:
    rows, columns = view.heights.shape
    return _Tally(view.heights.ravel(), np.zeros(rows * columns, np.uint32), rows, columns, _FAR / view.pixel)


@lean_kernel
def _count(cells: Floats, grid: Floats, slack: float, tally: _Tally, sign: int) -> None:
    """Add cells to a view, or take them away. `grid` is the first corner and a cell's sides, in the view's pixels."""
    corner, across, up = row(grid, 0), row(grid, 1), row(grid, 2)
    half_area = abs(across[0] * up[1] - across[1] * up[0]) / 2
    half_width, half_height = (abs(across[0]) + abs(up[0])) / 2, (abs(across[1]) + abs(up[1])) / 2
    for cell in range(len(cells)):
        middle_x, middle_y, height = along(along(corner, across, cells[cell, 0]), up, cells[cell, 1])
        left, right = max(int(middle_x - half_width + 0.5), 0), min(int(middle_x + half_width + 0.5), tally.columns)
        bottom, top = max(int(middle_y - half_height + 0.5), 0), min(int(middle_y + half_height + 0.5), tally.rows)
        while bottom < top:  # a `range` would be unrolled and vectorised, which for one or two pixels only costs
            x, above = left, bottom + 0.5 - middle_y
            while x < right:
                pixel, beside = unsigned(bottom * tally.columns + x), x + 0.5 - middle_x
                offset = max(abs(beside * up[1] - above * up[0]), abs(above * across[0] - beside * across[1]))
                ahead = height - tally.heights[pixel]
                counted = _COVERING + _CLOSING * (ahead >= -tally.far) + _NEAR * (abs(ahead) <= slack)
                tally.counts[pixel] += sign * counted * (offset < half_area)
                x += 1
            bottom += 1


@lean_kernel
def _judge(cells: Floats, grid: Floats, slack: float, tally: _Tally, weight: float, worth: Floats) -> None:
    """Add what each cell would do for one view, in which its billboard is not counted."""
    corner, across, up = row(grid, 0), row(grid, 1), row(grid, 2)
    for cell in range(len(cells)):
        x, y, height = along(along(corner, across, cells[cell, 0]), up, cells[cell, 1])
        pixel = unsigned(min(max(int(y), 0), tally.rows - 1) * tally.columns + min(max(int(x), 0), tally.columns - 1))
        ahead, others = height - tally.heights[pixel], tally.counts[pixel]
        closes = (ahead >= -tally.far) & (others & 255 * _CLOSING == 0)
        depth = int((abs(ahead) <= slack) & (others < _NEAR)) - int(ahead > slack)
        gain, stray = (1.0, _STRAY_ALONE) if others == 0 else (_CRACK * closes, _STRAY_SHARED)
        worth[cell] += weight * (stray if ahead == math.inf else gain + _DEPTH * depth)
