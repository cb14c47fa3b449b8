"""The cells into which traces cut a rectangle. A sketch is a choice of cells."""

import math
from collections import Counter, defaultdict
from dataclasses import dataclass
from itertools import combinations, pairwise
from typing import Any

import numpy as np
import shapely
from scipy.sparse import coo_array
from scipy.sparse.csgraph import breadth_first_order, maximum_flow
from scipy.spatial import KDTree

from ....detectors.arrays import Flags, Floats, Ints
from ..sketches import Point, Segment
from .outlines import tidied
from .steps import PER_TURN
from .traces import Round, Straight, Trace, crossings, distances

_FORCED = 1 << 20  # a capacity that no border of a cell reaches
_GRAIN = 1 << 10  # the capacity of the longest piece


@dataclass
class Arrangement:
    cells: list[shapely.Polygon]  # the number after the last stands for everything outside the rectangle
    pieces: list[Segment]  # which meet at their ends only
    sides: Ints  # the cells to the left and the right of each piece
    lengths: Floats
    tolerance: float

    @classmethod
    def of(cls, traces: list[Trace], low: Floats, high: Floats, tolerance: float) -> "Arrangement":
        """A trace that ends in the open is extended, since it bounds nothing as it is."""
        corners = np.array([low, [high[0], low[1]], high, [low[0], high[1]], low])
        traces = [*(Straight.between(*ends) for ends in pairwise(corners)), *traces]
        found = _pieces(traces, low, high, tolerance)
        degrees = Counter(end for piece in found for end in (piece.start, piece.end))
        if loose := {owner for piece, owner in found.items() if 1 in (degrees[piece.start], degrees[piece.end])}:
            reach = math.dist(low, high)
            traces = [trace.extended(reach) if index in loose else trace for index, trace in enumerate(traces)]
            found = _pieces(traces, low, high, tolerance)
        lines = [piece.points(PER_TURN) for piece in found]
        strings = [shapely.LineString(line) for line in lines]
        cells = list(shapely.orient_polygons(shapely.polygonize(strings).geoms))
        left_of: dict[tuple[Any, ...], int] = {
            side: index
            for index, cell in enumerate(cells)
            for ring in shapely.get_rings(cell)
            for side in pairwise(map(tuple, shapely.get_coordinates(ring).tolist()))
        }
        firsts = [tuple(map(tuple, line[:2].tolist())) for line in lines]
        sides = [[left_of.get(side, len(cells)) for side in (first, first[::-1])] for first in firsts]
        return cls(cells, list(found), np.array(sides), shapely.length(strings), tolerance)

    def locate(self, points: Floats) -> Ints:
        """The cell of each (n, 2) point."""
        found = np.full(len(points), len(self.cells), np.int32)
        x, y = np.ascontiguousarray(points.T)
        for index, (left, bottom, right, top) in enumerate(shapely.bounds(self.cells)):
            near = np.flatnonzero((x > left) & (x < right) & (y > bottom) & (y < top))
            found[near[shapely.contains_xy(self.cells[index], x[near], y[near])]] = index
        return found

    def simplest(self, wishes: Floats) -> Flags:
        """The cells with the shortest outline that hold each positive wish and no negative one: a minimum cut."""
        sink, source = len(self.cells), len(self.cells) + 1
        wanted, unwanted = np.flatnonzero(wishes > 0), np.flatnonzero(wishes < 0)
        tails = np.concatenate([*self.sides.T, np.full(len(wanted), source), unwanted])
        heads = np.concatenate([*self.sides.T[::-1], wanted, np.full(len(unwanted), sink)])
        costs = np.ceil(self.lengths / self.lengths.max() * _GRAIN)
        capacities = np.concatenate([costs, costs, np.full(len(wanted) + len(unwanted), _FORCED)]).astype(np.int32)
        graph = coo_array((capacities, (tails.astype(np.int32), heads.astype(np.int32))), (source + 1,) * 2).tocsr()
        spare = graph - maximum_flow(graph, source, sink).flow
        return np.isin(np.arange(sink), breadth_first_order(spare > 0, source, return_predecessors=False))

    def outlines(self, chosen: Flags) -> list[list[Segment]]:
        """The loops that have the chosen cells to their left."""
        leaving: dict[Point, list[Segment]] = defaultdict(list)
        for piece, (left, right) in zip(self.pieces, np.append(chosen, False)[self.sides], strict=True):
            if left != right:
                directed = piece if left else piece.reversed()
                leaving[directed.start].append(directed)
        loops = []
        for start, waiting in leaving.items():
            while waiting:
                loop = [waiting.pop()]
                while loop[-1].end != start:
                    loop.append(leaving[loop[-1].end].pop())
                loops.append(tidied(loop, self.tolerance))
        return loops


def _pieces(traces: list[Trace], low: Floats, high: Floats, tolerance: float) -> dict[Segment, int]:
    """The traces, cut wherever they meet, each piece once and with the number of its trace."""
    nodes = _nodes(traces, tolerance)
    pieces: dict[Segment, int] = {}
    middles: dict[frozenset[int], list[Floats]] = defaultdict(list)
    for owner, trace in enumerate(traces):
        on = np.flatnonzero(distances(trace, nodes) <= tolerance)
        stops = sorted(zip(trace.nearest(nodes[on]).tolist(), on.tolist(), strict=True))
        if isinstance(trace, Round) and trace.span == math.tau:
            stops += [(place + math.tau, node) for place, node in stops[:1]]
        for (before, start), (after, end) in pairwise(stops):
            (middle,) = trace.at(np.array([(before + after) / 2]))
            known = middles[frozenset((start, end))]
            within = (middle > low - tolerance).all() and (middle < high + tolerance).all()
            if within and all(math.dist(middle, other) > 2 * tolerance for other in known):
                known.append(middle)
                pieces[trace.segment(nodes[start], nodes[end], after - before)] = owner
    return pieces


def _nodes(traces: list[Trace], tolerance: float) -> Floats:
    """Crossings and ends, no two within the tolerance."""
    stations = [trace.at(np.linspace(0, trace.span, 33)) for trace in traces]
    lows, highs = np.min(stations, axis=1), np.max(stations, axis=1)
    slack = 0.01 * (highs - lows).max(axis=1, keepdims=True) + tolerance
    near = ((lows - slack)[:, None] < (highs + slack)).all(axis=2)
    points = [
        point
        for a, b in combinations(range(len(traces)), 2)
        if near[a, b] and near[b, a]
        for point in crossings(traces[a], traces[b], tolerance)
        if all(distances(traces[one], point[None])[0] <= tolerance for one in (a, b))
    ]
    nodes = np.concatenate([points, *(along[[0, -1]] for along in stations)])
    kept = np.ones(len(nodes), bool)
    for earlier, later in sorted(KDTree(nodes).query_pairs(tolerance)):
        kept[later] &= not kept[earlier]
    return nodes[kept]
