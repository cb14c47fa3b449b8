"""One analytic face as polygons: the cells into which its border and its grid cut its chart."""

import math
from collections import Counter, defaultdict
from itertools import pairwise
from typing import NamedTuple

import numpy as np
import shapely

from ...detectors.arrays import Flags, Floats
from ...detectors.meshes.topology import connected
from .grids import Grid
from .polygons import Ring, sides_of, without_holes

Place = tuple[float, float]
Side = tuple[int, int]


class Cells(NamedTuple):
    polygons: list[Ring]
    triangles: list[list[Ring]]  # of each polygon
    points: Floats  # of the new vertices, which are numbered on from the ones given


class Tangled(Exception):  # noqa: N818
    """The border does not bound a face. `vertices` are at fault, if that can be told."""

    def __init__(self, vertices: list[int]) -> None:
        self.vertices = vertices


def cells_within(grid: Grid, border: tuple[Side, ...], points: Floats, inner: Floats) -> Cells:
    """The face is to the left of each side of the border, as the chart has it. No side crosses a line of the grid.

    The `points` are the border's, and the `inner` ones are spread over the face.
    """
    nodes, bands = _Nodes(grid, points), grid.bands_near(np.vstack([points, inner]))
    drawn = {side: nodes.segment(side) for side in border}
    segments = {tuple(sorted(segment)) for segment in (*drawn.values(), *nodes.grid_segments(bands))}
    lines = shapely.linestrings(np.array(sorted(segments)))
    if hidden := nodes.place_of.keys() - nodes.vertex_at.values():
        raise Tangled(sorted(hidden))
    if not shapely.is_simple(shapely.multilinestrings(lines)):
        raise Tangled(_crossing(drawn, lines))
    cells = shapely.orient_polygons(shapely.get_parts(shapely.polygonize(lines)))
    rings, owners = shapely.get_rings(cells, return_index=True)
    outlines: list[list[Ring]] = [[] for _ in cells]
    for owner, ring in zip(owners.tolist(), nodes.rings(rings), strict=True):
        outlines[owner].append(ring)
    inside = _inside(outlines, set(border))
    pieces, owners = shapely.get_parts(shapely.constrained_delaunay_triangles(cells[inside]), return_index=True)
    triangles: list[list[Ring]] = [[] for _ in inside]
    for owner, ring in zip(owners.tolist(), nodes.rings(shapely.orient_polygons(pieces)), strict=True):
        triangles[owner] += [ring] if len(ring) == 3 else []
    _require_border(border, [triangle for cell in triangles for triangle in cell])
    whole = [
        piece
        for cell, own in zip(inside, triangles, strict=True)
        for piece in ([(outlines[cell][0], own)] if len(outlines[cell]) == 1 else without_holes(own, nodes.apart))
    ]
    return nodes.numbered(whole)


class _Nodes:
    """Between places in the chart and vertices. Nodes of the grid get numbers as they are met."""

    def __init__(self, grid: Grid, points: Floats) -> None:
        self._grid, self.first = grid, len(points)
        places = grid.chart.flattened(points)
        for axis, ruler in enumerate(grid.rulers):
            places[:, axis] = ruler.places(places[:, axis]) % (ruler.count if ruler.wraps else np.inf)
        at_pole = np.isnan(places[:, 0])
        places[at_pole] = np.round(np.nan_to_num(places[at_pole]))
        self._turns = [ruler.count if ruler.wraps else None for ruler in grid.rulers] or [None, None]
        self.place_of = dict(enumerate(map(tuple, places.tolist())))
        self.vertex_at = {self._plain(place): vertex for vertex, place in self.place_of.items()}
        self._added: list[Place] = []

    def segment(self, side: Side) -> tuple[Place, Place]:
        """A side that reaches a seam does so at the edge of the chart that is near it."""
        one, other = (list(self.place_of[vertex]) for vertex in side)
        for end, far in ((one, other), (other, one)):
            end[0] = far[0] if end[1] in self._grid.poles else end[0]
            for axis, turn in enumerate(self._turns):
                end[axis] = turn if turn and end[axis] == 0 and far[axis] > turn / 2 else end[axis]
        return (one[0], one[1]), (other[0], other[1])

    def grid_segments(self, bands: list[Flags]) -> list[tuple[Place, Place]]:
        """Those round the cells of these bands."""
        segments: list[tuple[Place, Place]] = []
        for axis, ruler in enumerate(self._grid.rulers):
            stops = defaultdict(set)
            for place in self.place_of.values():
                stops[place[axis]].add(place[1 - axis])
            crossing = set(range(self._grid.rulers[1 - axis].count + 1))
            for line in np.flatnonzero(np.convolve(bands[axis], [1, 1])).tolist():
                along = sorted(crossing | stops[line % ruler.count if ruler.wraps else line])
                spans = ((low, high) for low, high in pairwise(along) if bands[1 - axis][int(low)])
                segments += (
                    ((low, line), (high, line)) if axis else ((line, low), (line, high)) for low, high in spans
                )
        return segments

    def rings(self, geometries: np.ndarray) -> list[Ring]:
        """Without the repeats that closing and poles bring."""
        places, owners = shapely.get_coordinates(geometries, return_index=True)
        distinct, inverse = np.unique(places[:, 0] + 1j * places[:, 1], return_inverse=True)
        vertices = np.array([self._vertex((place.real, place.imag)) for place in distinct.tolist()], int)[inverse]
        kept = np.flatnonzero((owners[1:] == owners[:-1]) & (vertices[1:] != vertices[:-1]))
        listed, cuts = vertices[kept].tolist(), np.searchsorted(owners[kept], np.arange(len(geometries) + 1))
        return [listed[start:stop] for start, stop in pairwise(cuts.tolist())]

    def apart(self, *vertices: int) -> float:
        return math.dist(*(self.place_of.get(one) or self._added[one - self.first] for one in vertices))

    def numbered(self, pieces: list[tuple[Ring, list[Ring]]]) -> Cells:
        """With only the nodes that are in use."""
        used = sorted({vertex for ring, _ in pieces for vertex in ring if vertex >= self.first})
        numbers = {vertex: self.first + rank for rank, vertex in enumerate(used)}
        points = np.empty((0, 3))
        if used:
            places = np.array([self._added[vertex - self.first] for vertex in used], int)
            values = [ruler.lines[column] for ruler, column in zip(self._grid.rulers, places.T, strict=True)]
            points = self._grid.chart.lifted(np.column_stack(values))
        polygons = [[numbers.get(vertex, vertex) for vertex in ring] for ring, _ in pieces]
        triangles = [[[numbers.get(vertex, vertex) for vertex in one] for one in own] for _, own in pieces]
        return Cells(polygons, triangles, points)

    def _plain(self, place: Place) -> Place:
        u, v = (0 if value == turn else value for value, turn in zip(place, self._turns, strict=True))
        return (0 if v in self._grid.poles else u, v)

    def _vertex(self, place: Place) -> int:
        if (place := self._plain(place)) not in self.vertex_at:
            self.vertex_at[place] = self.first + len(self._added)
            self._added.append(place)
        return self.vertex_at[place]


def _inside(outlines: list[list[Ring]], border: set[Side]) -> list[int]:
    """The cells of the regions that lie to the left of the border. Sides that are outvoted on that are at fault."""
    cell_of = {side: cell for cell, rings in enumerate(outlines) for ring in rings for side in sides_of(ring)}
    open_sides = ((a, b) for a, b in cell_of if (b, a) in cell_of and (a, b) not in border and (b, a) not in border)
    links = np.array([(cell_of[a, b], cell_of[b, a]) for a, b in open_sides], np.int32).reshape(-1, 2)
    regions = connected(len(outlines), *links.T)
    if not border:
        return list(range(len(outlines)))
    sides = np.array(sorted(border))
    left, right = (
        np.append(regions, -1)[[cell_of.get((a, b), -1) for a, b in way.tolist()]] for way in (sides, sides[:, ::-1])
    )
    votes = np.bincount(left + 1, minlength=len(outlines) + 1) - np.bincount(right + 1, minlength=len(outlines) + 1)
    is_inside = np.append(votes[1:] > 0, False)
    if (inverted := ~is_inside[left] | is_inside[right]).any():
        raise Tangled(np.unique(sides[inverted]).tolist())
    return np.flatnonzero(is_inside[regions]).tolist()


def _require_border(border: tuple[Side, ...], triangles: list[Ring]) -> None:
    sides = Counter(side for triangle in triangles for side in sides_of(triangle))
    if not triangles or sides - Counter((b, a) for a, b in sides.elements()) != Counter(border):
        raise Tangled([])


def _crossing(drawn: dict[Side, tuple[Place, Place]], others: np.ndarray) -> list[int]:
    """The vertices of the sides that meet another line anywhere but at the ends of both."""
    sides, lines = np.array(list(drawn)), shapely.linestrings(np.array(list(drawn.values())))
    one, other = shapely.STRtree(others).query(lines, "intersects")
    pairs = lines[one], others[other]
    is_proper = shapely.relate_pattern(*pairs, "FF*F*****") | shapely.equals(*pairs)
    return np.unique(sides[one[~is_proper]]).tolist()
