"""An asset as it is seen from all round, without perspective."""

import math
from typing import NamedTuple

import numpy as np
from scipy.spatial import ConvexHull

from ...detectors.arrays import Flags, Floats, Ints
from ...detectors.vectors import frame_about
from ..asset import Asset, Singles
from ..baking.raster import Cutouts, draw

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


def spiral(count: int) -> Floats:
    """Directions that are spread evenly over the sphere, from the top down."""
    steps = np.arange(count) + 0.5
    heights, turns = 1 - 2 * steps / count, steps * math.pi * (3 - math.sqrt(5))
    radii = np.sqrt(1 - heights**2)
    return np.column_stack([radii * np.cos(turns), radii * np.sin(turns), heights])


def axes_about(normal: Floats) -> Floats:
    return np.array(frame_about(tuple(normal)))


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
