"""A scan from above: samples of its segments, in the cells of a raster."""

from dataclasses import dataclass

import numpy as np
from scipy.ndimage import distance_transform_edt

from ...arrays import Flags, Floats, Ints
from ..clusters import one_in_each_cell
from ..graph import Graph
from ..segments import onto_planes
from ..site import Site

_CELL, _MOST_CELLS = 0.2, 400  # along a side


@dataclass(frozen=True)
class Plan:
    cell: float
    shape: tuple[int, int]
    count: int  # of segments
    cells: Ints  # this and the next two are of each sample
    heights: Floats
    labels: Ints

    def raster(self, chosen: Flags, extreme: np.ufunc) -> Floats:
        """The lowest or highest sample of the chosen segments in each cell, or NaN. Flat."""
        values, own = np.full(self.shape[0] * self.shape[1], np.nan), chosen[self.labels]
        extreme.at(values, self.cells[own], self.heights[own])
        return values

    def above(self, chosen: Flags, extreme: np.ufunc) -> Floats:
        """How far each sample is straight above the lowest or highest of the chosen segments, or NaN."""
        return self.heights - self.raster(chosen, extreme)[self.cells]

    def nearest(self, chosen: Flags, extreme: np.ufunc) -> tuple[Floats, Floats]:
        """For each sample, the height of the chosen segments where they are nearest, and the distance to there."""
        raster = self.raster(chosen, extreme).reshape(self.shape)
        distances, (rows, columns) = distance_transform_edt(np.isnan(raster), return_indices=True)
        return raster[rows, columns].ravel()[self.cells], distances.ravel()[self.cells] * self.cell

    def over_terrain(self, chosen: Flags, grade: float) -> Floats:
        """Each sample's height over the highest terrain that stays under the chosen segments and is no steeper."""
        terrain = np.nan_to_num(self.raster(chosen, np.fmin), nan=np.inf).reshape(self.shape)
        for _ in range(4):
            ramp = np.arange(terrain.shape[1]) * self.cell * grade
            terrain = np.rot90(np.minimum.accumulate(terrain - ramp, axis=1) + ramp)
        return self.heights - terrain.ravel()[self.cells] - self.cell * grade

    def share(self, holds: Flags) -> Floats:
        """Of each segment's samples."""
        return np.bincount(self.labels, holds, self.count) / np.bincount(self.labels, minlength=self.count).clip(1)

    def extreme(self, values: Floats, extreme: np.ufunc) -> Floats:
        """Of each segment's samples; NaN if it has none."""
        ends = np.full(self.count, np.nan)
        extreme.at(ends, self.labels, values)
        return ends


def plan_of(site: Site, graph: Graph, spanned: Flags, margin: float) -> Plan:
    """The raster spans some segments and a margin, so that far strays do not coarsen it. They fall on its rim."""
    segments = graph.segments
    labels, points = segments.labels[graph.samples], site.points[graph.samples]
    inner = points[spanned[labels]] if spanned[labels].any() else points
    low, high = np.array([(column.min(), column.max()) for column in inner.T[:2]]).T
    cell = max(_CELL, graph.reach * 0.7, (high - low).max() / _MOST_CELLS)
    rim = int(margin / cell) + 2
    shape = ((high - low) // cell).astype(int) + 1 + 2 * rim
    rows = one_in_each_cell(points, cell / 2, labels)[0]
    labels, normals = labels[rows], segments.axes[:, 2] * (segments.kinds == "planar")[:, None]
    points = onto_planes(points[rows], segments.centers[labels], normals[labels])
    places = np.floor((points[:, :2] - low) / cell + rim).clip(0, shape - 1).astype(np.int32)
    return Plan(cell, tuple(shape), len(segments), places[:, 0] * shape[1] + places[:, 1], points[:, 2], labels)
