"""Picking and growing on a point cloud, over the detector's cells."""

import math
from copy import copy
from typing import Any

import numpy as np

from ....errors import PrimitivaError
from ....progress import Progress
from ...arrays import Flags, Floats, Ints
from ...cloud import prepare
from ...flooding import FREE, draw, flood
from ...meshes.facets import Lists
from ...model import Primitive
from ...points import detect_in_points, outward_of
from ...regions import Region, Segmentation
from ...reporting import described
from ...samples import Sample
from ...seeds import FEWEST_POINTS, flattest_first
from ...shapes.shape import Shape
from ...shapes.surface import slopes
from ...survey import survey
from ...working import distinct_rows
from ..patches import MOST_FITTED, cells_of
from ..solving import Fit
from ..source import Source
from .ground import along_ray, distances_from, nearest

_HIT_SPACINGS, _HIT_GAPS = 1.4, 0.55  # a ray through a surface nearly always passes this close to one of its points
_TAKEN = 0
_MOST_FLOODS = 8


class CloudGround:
    def __init__(self, source: Source, options: dict[str, Any], progress: Progress) -> None:
        points, distinct = source.points, distinct_rows(source.points)
        if len(distinct) < FEWEST_POINTS:
            raise PrimitivaError(f"Cannot fit {len(distinct)} distinct points: a surface needs {FEWEST_POINTS}")
        self.guide = detect_in_points(points, source.normals, source.viewpoint, options, progress)
        prepared = prepare(points, distinct, source.viewpoint)
        self._cloud = cloud = prepared.cloud
        trust = survey(cloud, flattest_first(cloud))
        self._segmentation, self._points = Segmentation(cloud, trust), points
        self._outward = outward_of(prepared, points, source.normals, source.viewpoint)
        self.placement, self.warp, self.usual = prepared.placement, trust.warp, trust.scatter * (1.3 + trust.warp)
        self.rows, self.owners = prepared.sources, self.guide.labels[prepared.sources]
        self._in_cell = Lists(cloud.start, np.arange(len(cloud.points), dtype=np.int32))
        self._rows_in_cell = Lists.by_label(cells_of(prepared, points), len(cloud.centers))
        cells = cloud.cell_of
        is_inside = distances_from(cloud.points, cloud.centers[cells]) <= cloud.reach[cells]
        is_known = self.owners != FREE
        is_dense = cloud.spacing < 2 * np.quantile(cloud.spacing[cells[is_known] if is_known.any() else cells], 0.95)
        is_unknown = 2 * np.bincount(cells, is_known) < np.diff(cloud.start)
        self._on_surface = is_known | (is_inside & (is_dense & is_unknown)[cells])  # strays are sparse
        self._hit_radii = np.maximum(_HIT_SPACINGS * cloud.spacing, _HIT_GAPS * cloud.gap)

    def hit(self, origin: Floats, direction: Floats) -> tuple[int, Floats] | None:
        """A ray passes through strays."""
        cloud = self._cloud
        depths, beside = along_ray(cloud.centers, origin, direction)
        near = self._in_cell.joined(np.flatnonzero((beside < cloud.reach + self._hit_radii) & (depths > -cloud.reach)))
        near = near[self._on_surface[near]]
        (depths, beside), radii = along_ray(cloud.points[near], origin, direction), self._hit_radii[cloud.cell_of[near]]
        is_met = (beside < radii) & (depths > 0)
        if not is_met.any():
            return None
        met, depths, beside, radii = near[is_met], depths[is_met], beside[is_met], radii[is_met]
        first = depths.argmin()
        in_front = depths < depths[first] + 3 * radii[first] + 6 * cloud.noise[cloud.cell_of[met[first]]]
        point = int(met[np.where(in_front, beside, np.inf).argmin()])
        return point, cloud.points[point]

    def around(self, element: int, place: Floats, radius: float, fewest: int) -> Ints:
        cloud = self._cloud
        reach = max(radius, math.sqrt(fewest) * cloud.spacing[cloud.cell_of[element]])
        near = self._in_cell.joined(np.flatnonzero(distances_from(cloud.centers, place) < reach + cloud.reach))
        return nearest(near, distances_from(cloud.points[near], place), radius, fewest)

    def about(self, seeds: Ints) -> "CloudGround":
        cloud, rougher = self._cloud, copy(self)
        rougher._cloud = cloud._replace(noise=np.maximum(cloud.noise, np.median(cloud.noise[cloud.cell_of[seeds]])))
        return rougher

    def sample(self, elements: Ints, most: int) -> Sample:
        return draw(self._cloud, elements, most)

    def spread(self, shape: Shape, band: float, seeds: Ints, most: int, is_open: Flags) -> Ints:
        """A stroke may cross a gap, so what the first flood has not reached starts another."""
        cloud, claims, floods = self._cloud, self._segmentation.claims, list[Ints]()
        claims.owner[:] = np.where(is_open, FREE, _TAKEN).astype(np.int32).take(self.owners)
        seeds = seeds[claims.owner[seeds] == FREE]
        while len(seeds) and len(floods) < _MOST_FLOODS:
            cell = cloud.cell_of[seeds[0]]
            floods.append(claims.members[: flood(cloud, claims, shape, band, int(cell), most, True)[0]].copy())
            seeds = seeds[~np.isin(cloud.cell_of[seeds], np.append(cloud.cell_of[floods[-1]], cell))]
            claims.owner[floods[-1]] = _TAKEN
        return np.concatenate([seeds[:0], *floods])

    def finish(self, fit: Fit, band: float, elements: Ints, is_open: Flags) -> tuple[Primitive, Ints]:
        cloud, (*middle, size) = self._cloud, self.placement
        region, sample = Region(fit.shape, fit.scatter, fit.runner_up), self.sample(elements, MOST_FITTED)
        primitive = described(self._segmentation, region, elements, sample, fit.scatter, self.placement, self._outward)[
            0
        ]
        cells = np.flatnonzero(np.bincount(cloud.cell_of[elements]))
        rows, counts = self._rows_in_cell.joined(cells), np.diff(self._rows_in_cell.starts)[cells]
        points = (self._points.take(rows, axis=0) - middle) / size
        distances = np.abs(slopes(fit.shape, points)[0])
        kept = (distances <= np.repeat(band * cloud.noise[cells], counts)) & is_open[self.guide.labels[rows]]
        kept &= distances_from(points, cloud.centers[cells].repeat(counts, axis=0)) <= cloud.reach[cells].repeat(counts)
        distances = distances[kept] * size
        primitive.rms_error, primitive.max_error = math.sqrt(np.square(distances).mean()), float(distances.max())
        primitive.tolerance = float(band * cloud.noise[cells].mean() * size)
        return primitive, rows[kept]
