"""What lies under and over each place: the ground or a floor, and a ceiling. From these follows what is indoors.

A sheet is a broad segment that is not steep. It is a base if it has no drop round it, or if it lies on a cover and has
room over it. It is a cover if a base was seen well below it.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.ndimage import distance_transform_edt

from ...arrays import Flags, Floats, Ints
from ..clusters import connected, one_in_each_cell
from ..graph import Graph
from ..segments import onto_planes
from ..site import Site

_CELL, _MOST_CELLS = 0.2, 400  # along a side
_SHEET_AREA, _SHEET_BREADTH = 0.8, 0.5
_STEEPEST_BASE, _STEEPEST_SHEET, _UPRIGHT = np.radians([30, 65, 80])
_GRADE = 0.2  # a base may climb so steeply where it is hidden
_STEP = 0.15  # a height that makes no other level
_HEADROOM, _SLAB = 1.8, 0.9  # the least from a floor to its ceiling, and the most from there to the next floor
_SEEN = 0.3  # the share of a sheet that must have another straight under or over it
_EAVES = 1.0  # how far a floor or a ceiling counts beyond what was seen of it
_COARSEST_INDOORS = 0.25  # spacing; in sparser scans the rim of a roof cannot be told from a ceiling
_TALLEST_OPEN_ROOM = 6.0


class Surroundings(NamedTuple):
    """By segment."""

    base: Flags
    cover: Flags
    bottom: Floats  # above the base
    top: Floats
    clearance: Floats  # from its top to the cover, or where there is none to the top of the tallest wall
    indoors: Floats  # a share of it


@dataclass
class _Plan:
    """Samples of the segments, in the cells of a raster of the scan from above."""

    cell: float
    shape: tuple[int, int]
    cells: Ints
    heights: Floats
    labels: Ints

    def raster(self, chosen: Flags, extreme: np.ufunc) -> Floats:
        """The lowest or highest of the chosen samples in each cell, or NaN. Flat."""
        values = np.full(self.shape[0] * self.shape[1], np.nan)
        extreme.at(values, self.cells[chosen], self.heights[chosen])
        return values

    def nearest(self, raster: Floats) -> tuple[Floats, Floats]:
        """For each sample, the nearest value of a raster and the distance to it."""
        empty = np.isnan(raster).reshape(self.shape)
        distances, (rows, columns) = distance_transform_edt(empty, return_indices=True)
        return raster.reshape(self.shape)[rows, columns].flat[self.cells], distances.flat[self.cells] * self.cell

    def share(self, holds: Flags, count: int) -> Floats:
        """Of each segment's samples."""
        return np.bincount(self.labels, holds, count) / np.bincount(self.labels, minlength=count).clip(1)


def surroundings(site: Site, graph: Graph, areas: Floats) -> Surroundings:
    segments, count = graph.segments, len(graph.segments)
    broad = np.isin(segments.kinds, ("planar", "curved")) & (areas >= _SHEET_AREA)
    planar, middle = segments.kinds == "planar", np.median(segments.sizes, axis=1)
    gentle = np.where(planar, segments.tilts < _STEEPEST_BASE, segments.tops - segments.bottoms < _GRADE * middle)
    sheets = broad & (middle >= _SHEET_BREADTH) & (gentle | planar & (segments.tilts < _STEEPEST_SHEET))
    walls = broad & planar & (segments.tilts > _UPRIGHT)
    plan = _plan(site, graph, broad)
    bases = _lowest_bases(plan, graph, broad, sheets & gentle)

    floors = np.full(len(plan.cells), np.quantile(site.points[:, 2], 0.001))
    ceilings = np.full(len(plan.cells), segments.tops[walls].max() if walls.any() else np.inf)
    sheltered, covers = np.zeros(len(plan.cells), bool), np.zeros(count, bool)
    storey, reach = bases.copy(), np.inf
    while storey.any():
        floor = plan.raster(storey[plan.labels], np.fmin)
        levels, distances = plan.nearest(floor)
        here = (distances <= reach) & (plan.heights > levels - (_STEP if covers.any() else np.inf))
        floors[here], reach = levels[here], _EAVES
        over = _covers(plan, floor, sheets & ~bases & ~covers & (site.spacing <= _COARSEST_INDOORS))
        if not over.any():
            break
        ceiling = plan.raster(over[plan.labels], np.fmax)
        levels, distances = plan.nearest(ceiling)
        ceilings[here] = levels[here]
        sheltered |= here & (distances <= _EAVES) & (plan.heights <= levels + _STEP)
        covers |= over
        storey = _upper_floors(plan, ceiling, sheets & gentle & ~bases & ~covers, sheets)
        bases |= storey

    indoors = plan.share(sheltered, count)
    if site.spacing <= _COARSEST_INDOORS and _is_one_interior(graph, areas, walls, bases & (indoors < _SEEN), covers):
        indoors[:] = 1
    # A sample is up to a cell from its segment's ends, so those are taken over the mean level of its samples.
    own = [_extreme(plan, values, count) for values in (plan.heights, plan.heights - floors, plan.heights - ceilings)]
    (lowest, highest), (bottom, top), (_, nearest) = own
    below, above = lowest - segments.bottoms, segments.tops - highest
    return Surroundings(bases, covers, bottom - below, top + above, -nearest - above, indoors)


def _plan(site: Site, graph: Graph, broad: Flags) -> _Plan:
    """The raster spans the broad segments, so that far strays do not coarsen it."""
    labels = graph.segments.labels[graph.samples]
    normals = graph.segments.axes[:, 2] * (graph.segments.kinds == "planar")[:, None]
    points = onto_planes(site.points[graph.samples], graph.segments.centers[labels], normals[labels])
    spanned = points[broad[labels], :2] if broad[labels].any() else points[:, :2]
    low, size = spanned.min(axis=0), np.ptp(spanned, axis=0)
    cell = max(_CELL, graph.reach * 0.7, size.max() / _MOST_CELLS)
    margin = int(_EAVES / cell) + 2
    shape = (size // cell).astype(int) + 1 + 2 * margin
    rows = one_in_each_cell(points, cell / 2, labels)[0]
    places = ((points[rows, :2] - low) // cell + margin).clip(0, shape - 1).astype(np.int32)
    return _Plan(cell, tuple(shape), places[:, 0] * shape[1] + places[:, 1], points[rows, 2], labels[rows])


def _lowest_bases(plan: _Plan, graph: Graph, broad: Flags, gentle: Flags) -> Flags:
    """Those on the highest terrain that stays under all broad segments, and those that continue them up a hill."""
    terrain = np.nan_to_num(plan.raster(broad[plan.labels], np.fmin), nan=np.inf).reshape(plan.shape)
    for _ in range(4):
        ramp = np.arange(terrain.shape[1]) * plan.cell * _GRADE
        terrain = np.rot90(np.minimum.accumulate(terrain - ramp, axis=1) + ramp)
    lies = plan.heights - terrain.ravel()[plan.cells] <= _STEP + plan.cell * _GRADE
    bases = gentle & (plan.share(lies, len(gentle)) >= 0.7)

    segments, pairs = graph.segments, graph.adjacency
    if not bases.any():  # all is hillside
        bases = gentle & (segments.bottoms <= segments.bottoms[broad].min(initial=np.inf) + _STEP)
    offsets = np.einsum("ijk,ijk->ij", graph.contacts[:, None] - segments.centers[pairs], segments.axes[pairs, 2])
    meet = (np.abs(offsets) <= _STEP / 2 + graph.reach * _GRADE / 2) | (segments.kinds[pairs] == "curved")
    pieces = connected(pairs[(gentle[pairs] & meet).all(axis=1)], len(gentle))
    return np.isin(pieces, pieces[bases])


def _covers(plan: _Plan, floor: Floats, sheets: Flags) -> Flags:
    """The sheets that are high over a floor, and not mostly over another such sheet."""
    count, clear = len(sheets), plan.heights - floor[plan.cells]
    high = sheets & (plan.share(clear >= _HEADROOM, count) >= _SEEN)
    lowest = plan.raster(high[plan.labels], np.fmin)
    return high & (plan.share(plan.heights > lowest[plan.cells] + _STEP, count) < 0.6)


def _upper_floors(plan: _Plan, ceiling: Floats, gentle: Flags, sheets: Flags) -> Flags:
    count, slab = len(sheets), plan.heights - ceiling[plan.cells]
    room = plan.raster(sheets[plan.labels], np.fmax)[plan.cells] - plan.heights
    return gentle & (plan.share((slab > 0) & (slab <= _SLAB) & (room >= _HEADROOM), count) >= _SEEN)


def _is_one_interior(graph: Graph, areas: Floats, walls: Flags, open_bases: Flags, covers: Flags) -> bool:
    """Whether a scan that shows little or nothing of a ceiling is indoors: it is low, and ends at its walls."""
    segments = graph.segments
    if not walls.any() or segments.tops[walls].max() - segments.bottoms[walls].min() > _TALLEST_OPEN_ROOM:
        return False
    if covers.any():
        return bool(areas[open_bases].sum() < areas[covers].sum() / 2)
    return bool(areas[walls & (graph.context > 0.9)].sum() >= _SEEN * areas[walls].sum())


def _extreme(plan: _Plan, values: Floats, count: int) -> Floats:
    """The least and the greatest of each segment; NaN if it has no sample."""
    ends = np.full((2, count), np.nan)
    np.fmin.at(ends[0], plan.labels, values)
    np.fmax.at(ends[1], plan.labels, values)
    return ends
