"""A box, cut into convex cells by planes that each reach only the cells which their footprint enters."""

from collections.abc import Iterable, Sequence
from itertools import product

import numpy as np

from ....detectors.arrays import Floats
from ....detectors.vectors import Vector
from ..polygons import Ring, sides_of

BEYOND = 0  # the cell round the box
_ON_PLANE = 1e-10  # of the diagonal
_WALLS = [(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)]

Plane = tuple[float, ...]  # the normal, and its product with a point
Piece = tuple[int, list[Vector]]  # a plane, and the part of its convex footprint that is in some cell


class Partition:
    """Cells share their facets, and facets their vertices, so that the border of any set of cells is watertight."""

    def __init__(self, low: Floats, high: Floats, planes: Sequence[Plane], footprints: Iterable[Piece]) -> None:
        """Earlier footprints cut first. The box's walls are added to the planes."""
        corners = zip(low.tolist(), high.tolist(), strict=True)
        self.vertices: list[Vector] = list(product(*corners))
        self.planes = [*planes, *_walls(low, high)]
        self.rings: list[Ring] = []  # of each facet, anticlockwise from the front of its plane
        self.plane_of: list[int] = []
        self.cells_of: list[list[int]] = []  # behind each facet, and in front of it
        self.facets_of: list[list[int]] = [[], []]  # of each cell
        self.facets_at: list[set[int]] = [set() for _ in self.vertices]
        self._margin = _ON_PLANE * float(np.linalg.norm(high - low))
        for plane, ring in enumerate(_WALLS, len(planes)):
            self._add_facet(list(ring), plane, [1, BEYOND])
        self._divide(1, list(footprints))

    def _divide(self, whole: int, footprints: list[Piece]) -> None:
        waiting = [(whole, footprints)]
        while waiting:
            cell, pieces = waiting.pop()
            if not pieces:
                continue
            plane = pieces[0][0]
            others = [piece for piece in pieces if piece[0] != plane]
            if (front := self._split_cell(cell, plane)) is None:
                waiting.append((cell, others))
                continue
            halves = [(own, self._halves(corners, plane)) for own, corners in others]
            for side, part in enumerate((cell, front)):
                waiting.append((part, [(own, both[side]) for own, both in halves if both[side]]))

    def _heights(self, points: Iterable[Vector], plane: int) -> list[float]:
        (a, b, c, offset), margin = self.planes[plane], self._margin
        return [0.0 if -margin < (h := a * x + b * y + c * z - offset) < margin else h for x, y, z in points]

    def _halves(self, corners: list[Vector], plane: int) -> tuple[list[Vector], list[Vector]]:
        heights = self._heights(corners, plane)
        if min(heights) >= 0:
            return [], corners
        if max(heights) <= 0:
            return corners, []
        behind, front = [], []
        for index, (corner, height) in enumerate(zip(corners, heights, strict=True)):
            if height * heights[index - 1] < 0:
                behind.append(_crossing(corners[index - 1], corner, heights[index - 1], height))
                front.append(behind[-1])
            if height <= 0:
                behind.append(corner)
            if height >= 0:
                front.append(corner)
        return behind, front

    def _split_cell(self, cell: int, plane: int) -> int | None:
        """The new cell in front of the plane. None if the plane misses, or rounding leaves its cut in doubt."""
        corners = list({vertex for facet in self.facets_of[cell] for vertex in self.rings[facet]})
        height = dict(zip(corners, self._heights(map(self.vertices.__getitem__, corners), plane), strict=True))
        if min(height.values()) >= 0 or max(height.values()) <= 0:
            return None
        behind, ahead = [], []
        following: dict[int, int] = {}
        for facet in self.facets_of[cell]:  # which grows as they are split
            heights = [height[vertex] for vertex in self.rings[facet]]
            if min(heights) < 0 < max(heights) and not self._split_facet(facet, height):
                return None
            if min(heights) >= 0:
                ahead.append(facet)
                continue
            behind.append(facet)
            if max(heights) >= 0:
                ring = self.rings[facet][:: 1 if self.cells_of[facet][0] == cell else -1]
                following.update((b, a) for a, b in sides_of(ring) if height[a] == height[b] == 0)
        if not (cap := _single_ring(following)):
            return None
        front = len(self.facets_of)
        self.facets_of[cell] = behind
        self.facets_of.append(ahead)
        for facet in ahead:
            self.cells_of[facet][self.cells_of[facet].index(cell)] = front
        self._add_facet(cap, plane, [cell, front])
        return front

    def _split_facet(self, facet: int, height: dict[int, float]) -> bool:
        """It keeps the part behind the plane."""
        for a, b in list(sides_of(self.rings[facet])):
            if height[a] * height[b] < 0:
                height[self._split_edge(a, b, height)] = 0.0
        ring = self.rings[facet]
        cuts = [index for index, vertex in enumerate(ring) if height[vertex] == 0]
        if len(cuts) != 2:
            return False
        one, other = ring[cuts[0] : cuts[1] + 1], ring[cuts[1] :] + ring[: cuts[0] + 1]
        self.rings[facet], ahead = (one, other) if height[one[1]] < 0 else (other, one)
        for vertex in ahead[1:-1]:
            self.facets_at[vertex].remove(facet)
        self._add_facet(ahead, self.plane_of[facet], self.cells_of[facet].copy())
        return True

    def _split_edge(self, a: int, b: int, height: dict[int, float]) -> int:
        vertex = len(self.vertices)
        self.vertices.append(_crossing(self.vertices[a], self.vertices[b], height[a], height[b]))
        self.facets_at.append(self.facets_at[a] & self.facets_at[b])
        for facet in self.facets_at[vertex]:
            ring = self.rings[facet]
            place = ring.index(a)
            ring.insert(place if ring[place - 1] == b else place + 1, vertex)
        return vertex

    def _add_facet(self, ring: Ring, plane: int, cells: list[int]) -> None:
        for vertex in ring:
            self.facets_at[vertex].add(len(self.rings))
        for cell in cells:
            self.facets_of[cell].append(len(self.rings))
        self.rings.append(ring)
        self.plane_of.append(plane)
        self.cells_of.append(cells)


def _walls(low: Floats, high: Floats) -> list[Plane]:
    ends = (-1, low), (1, high)
    return [tuple((sign * np.append(np.eye(3)[axis], end[axis])).tolist()) for axis in range(3) for sign, end in ends]


def _crossing(a: Vector, b: Vector, from_height: float, to_height: float) -> Vector:
    share = from_height / (from_height - to_height)
    return a[0] + share * (b[0] - a[0]), a[1] + share * (b[1] - a[1]), a[2] + share * (b[2] - a[2])


def _single_ring(following: dict[int, int]) -> Ring | None:
    ring = [min(following, default=-1)]
    while ring[-1] in following:
        ring.append(following.pop(ring[-1]))
    return ring[:-1] if len(ring) > 3 and ring[0] == ring[-1] and not following else None
