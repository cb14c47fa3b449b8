"""Vertices and edges, each made once, so that the faces that share them need no sewing."""

from itertools import pairwise

from OCP.BRep import BRep_Tool
from OCP.gp import gp_Pnt
from OCP.TopAbs import TopAbs_REVERSED
from OCP.TopoDS import TopoDS_Edge, TopoDS_Shape, TopoDS_Vertex, TopoDS_Wire

from ...detectors.arrays import Floats
from ...proxies.solids.solid import NONE, Loop, Solid
from .curves import Span, line, span_of
from .kernel import BUILDER
from .space import PRECISION, Space

_GOLDEN = 0.618034  # its multiples keep well apart


class Borders:
    """The edges of `faceted` faces are the chords of the solid's mesh; the others are true curves.

    Rings about one axis start at one angle, so that a seam can join them, but for those that are `staggered`.
    """

    def __init__(self, solid: Solid, space: Space, points: Floats, faceted: set[int], staggered: set[int]) -> None:
        self._solid, self._space, self._faceted, self._staggered = solid, space, faceted, staggered
        self._points = points.tolist()
        self._vertices: dict[int, TopoDS_Vertex] = {}
        self._chords: dict[tuple[int, int], list[TopoDS_Edge]] = {}  # those that one face has so far
        self._curves: dict[int, TopoDS_Edge] = {}

    def wire(self, loop: Loop, backwards: bool) -> TopoDS_Wire:
        pieces = []
        for index, forwards in loop:
            edge = self._solid.edges[index]
            if edge.kind == "polyline" or not self._faceted.isdisjoint(edge.faces):
                pieces += [self._chord(*ends) for ends in pairwise(edge.vertices[:: 1 if forwards else -1])]
            else:
                pieces.append(self._curve(index) if forwards else self._curve(index).Reversed())
        return _wire([piece.Reversed() for piece in pieces[::-1]] if backwards else pieces)

    def polygon(self, corners: list[int]) -> TopoDS_Wire:
        return _wire([self._chord(*ends) for ends in pairwise([*corners, corners[0]])])

    def _vertex(self, index: int) -> TopoDS_Vertex:
        if index not in self._vertices:
            self._vertices[index] = _vertex_at(gp_Pnt(*self._points[index]))
        return self._vertices[index]

    def _chord(self, start: int, end: int) -> TopoDS_Shape:
        """Where more than two faces meet at a chord, each pair gets its own."""
        if waiting := self._chords.get((end, start)):
            return waiting.pop().Reversed()
        span = line(gp_Pnt(*self._points[start]), gp_Pnt(*self._points[end]))
        edge = _edge(span, self._vertex(start), self._vertex(end))
        self._chords.setdefault((start, end), []).append(edge)
        return edge

    def _curve(self, index: int) -> TopoDS_Edge:
        if index not in self._curves:
            edge = self._solid.edges[index]
            start = (index + 1) * _GOLDEN % 1 if index in self._staggered else 0.0
            curve, *parameters = span = span_of(edge, self._space, start)
            if edge.junctions[0] == NONE:
                ends = [_vertex_at(curve.Value(span[1]))] * 2
            else:
                ends = [self._vertex(junction) for junction in edge.junctions]
            for vertex, parameter in zip(ends, parameters, strict=True):
                BUILDER.UpdateVertex(vertex, BRep_Tool.Pnt_s(vertex).Distance(curve.Value(parameter)) + PRECISION)
            self._curves[index] = _edge(span, *ends)
        return self._curves[index]


def _vertex_at(point: gp_Pnt) -> TopoDS_Vertex:
    vertex = TopoDS_Vertex()
    BUILDER.MakeVertex(vertex, point, PRECISION)
    return vertex


def _edge(span: Span, start: TopoDS_Vertex, end: TopoDS_Vertex) -> TopoDS_Edge:
    edge, (curve, first, last) = TopoDS_Edge(), span
    BUILDER.MakeEdge(edge, curve, PRECISION)
    BUILDER.Add(edge, start)
    BUILDER.Add(edge, end.Oriented(TopAbs_REVERSED))
    BUILDER.Range(edge, first, last)
    return edge


def _wire(edges: list[TopoDS_Shape]) -> TopoDS_Wire:
    wire = TopoDS_Wire()
    BUILDER.MakeWire(wire)
    for edge in edges:
        BUILDER.Add(wire, edge)
    wire.Closed(True)
    return wire
