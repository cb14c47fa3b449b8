"""Space, cut by the sheets, and how much of each facet the scan shows."""

import math
from dataclasses import dataclass
from functools import cached_property
from itertools import chain

import numpy as np
import shapely
from scipy.sparse import coo_array, csr_array

from ....detectors.arrays import Floats, Ints
from ....detectors.grouping import members_by_label
from ....detectors.meshes.topology import connected, numbered
from .partition import Partition
from .scan import Scan
from .sheets import INFERRED, Sheet

_PARALLEL = math.cos(math.radians(4))
_SQUARE = 0.3  # a cosine
_MOST_FRAMES = 12


@dataclass
class Space:
    """Its arrays are in the input's coordinates, with a row for each facet of the partition."""

    partition: Partition
    sheets: list[Sheet]
    axes: Floats  # of the box
    vertices: Floats
    cells: Ints  # (f, 2): behind and in front
    plane_of: Ints  # the first sheet in the facet's plane, or past the sheets for a wall of the box
    centers: Floats
    normals: Floats
    areas: Floats
    shown: csr_array  # (f, primitives): the area that each shows, negative where it faces against the facet

    @property
    def cell_count(self) -> int:
        return len(self.partition.facets_of)

    @cached_property
    def seen(self) -> Floats:
        return np.minimum(abs(self.shown).sum(axis=1), self.areas)

    def by_cell(self, weights: Floats | float = 1.0) -> csr_array:
        """A matrix of cells by facets, from (2, f) weights. Those of the cells in front are negated."""
        places = self.cells.T.ravel(), np.tile(np.arange(len(self.areas)), 2)
        return coo_array(((weights * np.outer([1, -1], np.ones(len(self.areas)))).ravel(), places)).tocsr()

    @cached_property
    def cell_centers(self) -> Floats:
        facets = abs(self.by_cell())
        return facets @ (self.centers * self.areas[:, None]) / (facets @ self.areas)[:, None]

    @cached_property
    def depths(self) -> Floats:
        """(2, f): how far the centres of its cells are from each facet."""
        return np.abs(((self.cell_centers[self.cells.T] - self.centers) * self.normals).sum(axis=2))

    def neighbours(self, facets: np.ndarray) -> tuple[Ints, Ints]:
        """The pairs of a manifold's facets that share an edge, both ways round, as indices into `facets`."""
        owners, starts, ends = flat_rings([self.partition.rings[facet] for facet in facets.tolist()])
        keys = np.minimum(starts, ends).astype(np.int64) << 32 | np.maximum(starts, ends)
        order = np.argsort(keys, kind="stable")
        pairs = owners[order[np.flatnonzero(np.diff(keys[order]) == 0)[:, None] + [0, 1]]]
        return pairs.ravel(), pairs[:, ::-1].ravel()

    def patches(self, facets: np.ndarray, kinds: np.ndarray) -> Ints:
        """Number the connected runs of one kind among a manifold's facets."""
        one, other = self.neighbours(facets)
        alike = kinds[one] == kinds[other]
        return numbered(connected(len(facets), one[alike], other[alike]))


def cut_space(sheets: list[Sheet], axes: Floats, scan: Scan) -> Space:
    """Earlier sheets cut first."""
    origin, leaders = sheets[0].point, _leaders(sheets, scan.model.tolerance)
    corners = np.vstack([sheet.corners for sheet in sheets if sheet.primitive != INFERRED]) - origin
    planes = [(*(axes @ sheet.normal).tolist(), float((sheet.point - origin) @ sheet.normal)) for sheet in sheets]
    footprints = [
        (leader, ((_onto(sheets[leader], sheet.footprint) - origin) @ axes.T).tolist())
        for sheet, leader in zip(sheets, leaders, strict=True)
    ]
    low, high = (corners @ axes.T).min(axis=0) - scan.gap, (corners @ axes.T).max(axis=0) + scan.gap
    partition = Partition(low, high, planes, footprints)

    local, plane_of = np.array(partition.vertices) @ axes, np.array(partition.plane_of, np.int32)
    centers, areas = _measures(partition, local)
    normals = np.array(partition.planes)[plane_of, :3] @ axes
    cells, vertices = np.array(partition.cells_of, np.int32), local + origin
    shown = _shown(partition, vertices, sheets, leaders, len(scan.outlines))
    return Space(partition, sheets, axes, vertices, cells, plane_of, centers + origin, normals, areas, shown)


def main_axes(sheets: list[Sheet]) -> Floats:
    """The axes that the most area is square to, among those that the first sheets suggest."""
    normals, areas = np.array([sheet.normal for sheet in sheets]), np.array([sheet.area for sheet in sheets])
    frames = []
    for first in sheets[:_MOST_FRAMES]:
        z, square = first.normal, np.abs(normals @ first.normal) < _SQUARE
        y = np.cross(z, normals[square.argmax()] if square.any() else first.footprint[1] - first.footprint[0])
        y /= np.linalg.norm(y)
        frames.append(np.array([np.cross(y, z), y, z]))
    return max(frames, key=lambda frame: areas @ (np.abs(normals @ frame.T).max(axis=1) > _PARALLEL))


def _onto(sheet: Sheet, points: Floats) -> Floats:
    return points - np.outer((points - sheet.point) @ sheet.normal, sheet.normal)


def _leaders(sheets: list[Sheet], tolerance: float) -> list[int]:
    """For each sheet, the first one in whose plane it lies. Planes that nearly coincide would only cut slivers."""
    points, normals = np.array([sheet.point for sheet in sheets]), np.array([sheet.normal for sheet in sheets])
    leads, leaders = np.zeros(len(sheets), bool), []
    for index, sheet in enumerate(sheets):
        parallel = np.flatnonzero(leads & (np.abs(normals @ sheet.normal) > _PARALLEL) & (not sheet.sag))
        misses = np.abs(((sheet.corners[:, None] - points[parallel]) * normals[parallel]).sum(axis=2)).max(axis=0)
        near = parallel[misses < tolerance * (2 if sheet.primitive == INFERRED else 0.5)]
        leaders.append(int(near[0]) if len(near) else index)
        leads[index] = not len(near) and not sheet.sag
    return leaders


def flat_rings(rings: list[list[int]]) -> tuple[Ints, Ints, Ints]:
    """For each side of each ring: the ring, and the vertices at which the side starts and ends."""
    sizes = np.fromiter(map(len, rings), int)
    starts, lasts = np.fromiter(chain.from_iterable(rings), np.int32), np.cumsum(sizes) - 1
    ends = np.roll(starts, -1)
    ends[lasts] = starts[lasts - sizes + 1]
    return np.repeat(np.arange(len(rings), dtype=np.int32), sizes), starts, ends


def _measures(partition: Partition, vertices: Floats) -> tuple[Floats, Floats]:
    facets, starts, ends = flat_rings(partition.rings)
    sums = np.column_stack([np.bincount(facets, column) for column in vertices[starts].T])
    centers = sums / np.bincount(facets)[:, None]
    fans = np.cross(vertices[starts] - centers[facets], vertices[ends] - centers[facets])
    return centers, np.bincount(facets, np.linalg.norm(fans, axis=1)) / 2


def _shown(partition: Partition, vertices: Floats, sheets: list[Sheet], leaders: list[int], count: int) -> csr_array:
    in_plane = members_by_label(np.array(partition.plane_of, np.int32), len(partition.planes))
    rows, columns, areas = [np.empty(0, int)], [np.empty(0, int)], [np.empty(0)]
    for sheet, leader in zip(sheets, leaders, strict=True):
        if sheet.shown.is_empty or not len(facets := in_plane[leader]):
            continue
        rings, corners, _ = flat_rings([partition.rings[facet] for facet in facets.tolist()])
        # As hulls, they stay valid however thin they are.
        polygons = shapely.convex_hull(shapely.linestrings(sheets[leader].places_of(vertices[corners]), indices=rings))
        region = sheet.drawn_on(sheets[leader])
        shapely.prepare(region)
        met = shapely.intersects(region, polygons)
        sign = np.sign(sheet.normal @ sheets[leader].normal)
        rows.append(facets[met])
        columns.append(np.full(met.sum(), sheet.primitive))
        areas.append(sign * shapely.area(shapely.intersection(polygons[met], region)))
    places = np.concatenate(rows), np.concatenate(columns)
    return coo_array((np.concatenate(areas), places), (len(partition.rings), count)).tocsr()
