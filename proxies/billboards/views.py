"""An asset as it is seen from all round, without perspective."""

import math
from typing import NamedTuple

import numpy as np
from scipy.spatial import ConvexHull

from ...detectors.arrays import Flags, Floats, Ints, Singles
from ...detectors.outlooks import axes_about, spiral
from ...detectors.raster import Cutouts, draw
from ..asset import Asset

VIEWS = 64
PIXELS = 220**2  # of the rectangle about the asset, in the mean view
_LONGEST = 800  # pixels


class View(NamedTuple):
    axes: Floats  # rows: along its columns, along its rows, and towards the eye
    corner: Floats  # of pixel 0, along these
    pixel: float
    heights: Singles  # towards the eye, in pixels; minus infinity where there is nothing, as all round the border
    triangles: Ints

    def project(self, points: Floats) -> Floats:
        return points @ (self.axes.T / self.pixel) - self.corner / self.pixel

    def unproject(self, pixels: Floats) -> Floats:
        return (pixels * self.pixel + self.corner) @ self.axes

    def misses(self, points: Floats) -> Flags:
        """Whether each point is outside the silhouette."""
        x, y, _ = self.project(points).astype(np.intp).T
        rows, columns = self.heights.shape
        return np.isinf(self.heights.ravel()[y.clip(0, rows - 1) * columns + x.clip(0, columns - 1)])


def look_around(asset: Asset, cutouts: Cutouts, surface: Floats) -> list[View]:
    """`surface` has points on all that is not cut away."""
    frames = np.array([axes_about(direction) for direction in spiral(VIEWS)])
    outline = surface[ConvexHull(surface, qhull_options="QJ").vertices] @ frames.transpose(0, 2, 1)
    lows, spans = outline.min(axis=1), np.ptp(outline, axis=1)[:, :2]
    pixel = max(math.sqrt(spans.prod(axis=1).mean() / PIXELS), spans.max() / _LONGEST)
    views = []
    for axes, low, span in zip(frames, lows, spans, strict=True):
        columns, rows = (span / pixel).astype(int) + 6
        corner, heights = low - 3 * pixel, np.full((rows, columns), -np.inf, np.float32)
        drawn = draw((asset.points @ axes.T - corner) / pixel, asset.triangles, (rows, columns), cutouts)
        heights[1:-1, 1:-1] = drawn.heights[1:-1, 1:-1]
        views.append(View(axes, corner, pixel, heights, drawn.triangles))
    return views
