"""The polygons of an outline's faces, which share their vertices along the edges."""

import math
from itertools import chain, pairwise

import numpy as np
from scipy.spatial import KDTree

from ...detectors.arrays import Floats, Ints
from ...detectors.meshes.topology import edge_ends
from ...detectors.model import Model
from .cells import Side, Tangled, cells_within
from .charts import Chart
from .grids import Grid, grids_for
from .memo import Memo
from .misfits import Change, Misfit
from .polygons import Ring, sides_of
from .solid import NONE, Edge, Face, Solid
from .stations import stations_along
from .tracing import Outline


class Tessellation:
    def __init__(self, outline: Outline, segments: int, memo: Memo) -> None:
        self._outline, self._step, self._memo = outline, math.tau / segments, memo
        self._points: list[list[float]] = outline.junctions.tolist()
        self._vertex_of = dict(outline.junction_of)  # by vertex of the skin
        self._splits: dict[Side, Ring] = {}  # the vertices that came between two of a free-form border
        self._pieces: list[tuple[int, Ring, list[Ring]]] = []  # a face, one of its polygons, and that one's triangles

    def solid(self, model: Model) -> Solid:
        """Raises Misfit where the borders of a face cross."""
        outline = self._outline
        grids = self._grids()
        self._divide_edges(grids)
        misfits = [self._add_analytic(index, grid) for index, grid in enumerate(grids) if grid]
        if any(misfits):
            raise Misfit([change for change in misfits if change])
        self._add_free_form()
        self._require_manifold()
        self._pieces.sort(key=lambda piece: piece[0])
        faces, polygons, triangles = zip(*self._pieces, strict=True)
        return Solid(
            outline.faces,
            outline.edges,
            outline.junctions,
            np.array(self._points),
            list(polygons),
            np.array(faces, np.int32),
            np.array([one for own in triangles for one in own], np.int32),
            np.repeat(np.arange(len(polygons), dtype=np.int32), list(map(len, triangles))),
            self._widest_gap(),
            model,
        )

    def _edges_of(self, face: Face) -> list[Edge]:
        return [self._outline.edges[edge] for loop in face.loops for edge, _ in loop]

    def _grids(self) -> list[Grid | None]:
        patches, borders = self._outline.layout.patches, list(map(self._edges_of, self._outline.faces))
        # Only a ball or a ring is whole without a border.
        empty = [
            Change(patch.triangles)
            for patch, edges in zip(patches, borders, strict=True)
            if patch.surface and not edges and (patch.loops or patch.surface.kind in ("plane", "cylinder", "cone"))
        ]
        if empty:
            raise Misfit(empty)
        charts = [
            Chart.of(patch.surface.shape, edges) if patch.surface else None
            for patch, edges in zip(patches, borders, strict=True)
        ]
        return grids_for(charts, borders, self._step)

    def _add_points(self, points: Floats) -> Ring:
        self._points += points.tolist()
        return list(range(len(self._points) - len(points), len(self._points)))

    def _points_at(self, vertices: Ring) -> Floats:
        return np.reshape([self._points[vertex] for vertex in vertices], (-1, 3))

    def _divide_edges(self, grids: list[Grid | None]) -> None:
        outline = self._outline
        for index, edge in enumerate(outline.edges):
            curved = tuple(grid for face in edge.faces if face != NONE and (grid := grids[face]) and grid.rulers)
            stations, points = self._memo(stations_along, edge.kind, edge.points, curved, self._step)
            if edge.junctions[0] == NONE:
                ring = self._add_points(self._on_faces(edge, points[:-1]))
                edge.vertices = ring + ring[:1]
            else:
                inner = self._add_points(self._on_faces(edge, points[1:-1]))
                edge.vertices = [edge.junctions[0], *inner, edge.junctions[1]]
            if index in outline.corners:
                places = np.flatnonzero(stations % 1 == 0).tolist()
                self._vertex_of.update(
                    zip(outline.corners[index].tolist(), np.take(edge.vertices, places).tolist(), strict=True)
                )
                for start, stop in pairwise(places):
                    self._note_split(edge.vertices[start : stop + 1])
            if edge.kind == "polyline":
                edge.points = self._points_at(edge.vertices)

    def _note_split(self, run: Ring) -> None:
        self._splits[run[0], run[-1]], self._splits[run[-1], run[0]] = run, run[::-1]

    def _on_faces(self, edge: Edge, points: Floats) -> Floats:
        """The chords of a polyline leave its surface."""
        for face in edge.faces if edge.kind == "polyline" else ():
            if face != NONE and (surface := self._outline.layout.patches[face].surface):
                points = surface.projected(points)
        return points

    def _add_analytic(self, index: int, grid: Grid) -> Change | None:
        """Returns what must change instead, if the border is tangled."""
        face, layout = self._outline.faces[index], self._outline.layout
        uses = (use for loop in face.loops for use in loop)
        runs = [self._outline.edges[edge].vertices[:: 1 if forward != face.reversed else -1] for edge, forward in uses]
        vertices = list(dict.fromkeys(chain.from_iterable(runs)))
        own = {vertex: number for number, vertex in enumerate(vertices)}  # the same in each round
        border = tuple((own[a], own[b]) for run in runs for a, b in pairwise(run))
        inner = layout.skin.centers[layout.patches[index].some_triangles]
        try:
            cells = self._memo(cells_within, grid, border, self._points_at(vertices), inner)
        except Tangled as tangle:
            return Change(self._near(index, [vertices[number] for number in tangle.vertices]))
        vertices += self._add_points(cells.points)
        order = -1 if face.reversed else 1
        for polygon, triangles in zip(cells.polygons, cells.triangles, strict=True):
            ring, *split = ([vertices[number] for number in one[::order]] for one in (polygon, *triangles))
            self._pieces.append((index, ring, split))
        return None

    def _add_free_form(self) -> None:
        outline = self._outline
        inner = np.setdiff1d(outline.free_triangles, list(self._vertex_of))
        self._vertex_of.update(zip(inner.tolist(), self._add_points(outline.points[inner]), strict=True))
        triangles = [[self._vertex_of[corner] for corner in corners] for corners in outline.free_triangles.tolist()]
        # An inner side must not be a diagonal of the face beyond the border too.
        taken = (
            {side for _, _, own in self._pieces for triangle in own for side in sides_of(triangle)} if triangles else ()
        )
        for a, b in (side for triangle in triangles for side in sides_of(triangle) if side in taken):
            if (a, b) not in self._splits:
                self._note_split([a, *self._add_points(self._points_at([a, b]).mean(axis=0, keepdims=True)), b])
        for face, triangle in zip(outline.free_faces.tolist(), triangles, strict=True):
            if len(set(triangle)) == 3:
                self._pieces += [(face, piece, [piece]) for piece in self._split(triangle)]

    def _split(self, triangle: Ring) -> list[Ring]:
        for corner, side in zip(triangle[2:] + triangle[:2], sides_of(triangle), strict=True):
            if len(run := self._splits.get(side, ())) > 2:
                return [piece for a, b in pairwise(run) for piece in self._split([a, b, corner])]
        return [triangle]

    def _require_manifold(self) -> None:
        """Two faces may be trimmed to one sliver, or be split along one diagonal."""
        faces = np.array([face for face, _, own in self._pieces for _ in own])
        starts, ends = edge_ends(np.array([one for _, _, own in self._pieces for one in own]))
        sides = starts << 32 | ends
        ordered = np.sort(sides)
        wrong = np.flatnonzero(np.isin(sides, ordered[1:][ordered[1:] == ordered[:-1]]))
        patches, changes = self._outline.layout.patches, []
        for side in wrong.tolist():
            if patches[face := faces[side // 3]].surface:
                changes.append(Change(self._near(face, [starts[side], ends[side]])))
        if changes:
            raise Misfit(changes)

    def _near(self, face: int, vertices: list[int]) -> Ints:
        """The triangles of a face's patch about these vertices, or all if there are none."""
        skin, triangles = self._outline.layout.skin, self._outline.layout.patches[face].triangles
        if not vertices:
            return triangles
        distances = KDTree(self._points_at(vertices)).query(skin.centers[triangles])[0]
        return triangles[distances <= distances.min() + skin.slack]

    def _widest_gap(self) -> float:
        gaps = [
            np.abs(patch.surface.slopes(np.vstack([edge.points for edge in edges]))[0]).max()
            for patch, face in zip(self._outline.layout.patches, self._outline.faces, strict=True)
            if patch.surface and (edges := self._edges_of(face))
        ]
        return float(max(gaps, default=0.0))
