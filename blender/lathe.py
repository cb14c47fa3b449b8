"""The node group of a curved kind, which turns its profile about Z."""

import math
from functools import partial

from bpy.types import GeometryNodeTree

from .nodes import Graph, Input, Wire, shared_group
from .surfaces import SURFACES, Surface, Wires, angle

COMMON_INPUTS = (
    angle("Arc Start", "Start this far about the axis, from X towards Y", 0.0),
    angle("Arc Sweep", "Go this far about the axis", math.tau, 0.0, math.tau),
    Input("Hole", False, "Face inwards, because the material is outside"),
    Input("Segments", 48, "Divide a full turn into this many faces", minimum=3, maximum=1024),
)
_SHORTEST_ARC = 1 / 6  # of a turn: shorter arcs get as many faces as this, as they tend to have large radii
_WELD = 1e-5  # of the largest radius: above the rounding of a sine, and below any edge


def surface_group(kind: str) -> GeometryNodeTree:
    surface = SURFACES[kind]
    return shared_group(kind, (*surface.inputs, *COMMON_INPUTS), partial(_turned, surface))


def _turned(surface: Surface, graph: Graph, size: Wires) -> Wire:
    v_start, v_sweep = surface.span(size)
    columns = _vertex_count(size["Arc Sweep"], size["Segments"])
    rows = 2 if surface.straight else _vertex_count(v_sweep, size["Segments"])
    grid = graph.wire("GeometryNodeMeshGrid", {"Size X": 1, "Size Y": 1, "Vertices X": columns, "Vertices Y": rows})
    place = graph.wires("ShaderNodeSeparateXYZ", {0: graph.wire("GeometryNodeInputPosition")})
    u = size["Arc Start"] + size["Arc Sweep"] * (place["X"] + 0.5)
    radius, height = surface.profile(size, v_start + v_sweep * (place["Y"] + 0.5))
    x, y, z = surface.stretched(size, radius * u.cos(), radius * u.sin(), height)
    position = graph.wire("ShaderNodeCombineXYZ", {"X": x, "Y": y, "Z": z})
    mesh = graph.wire("GeometryNodeSetPosition", {0: grid, "Position": position})
    widest = graph.wire("GeometryNodeAttributeStatistic", {0: grid, "Attribute": radius}, out="Max")
    mesh = _welded(graph, mesh, widest * _WELD)
    mesh = graph.wire("GeometryNodeFlipFaces", {0: mesh, "Selection": size["Hole"]})
    return graph.wire("GeometryNodeSetShadeSmooth", {0: mesh})


def _vertex_count(sweep: Wire, segments: Wire) -> Wire:
    turns = (sweep / math.tau).math("MAXIMUM", _SHORTEST_ARC)
    return (turns * segments - 0.01).math("CEIL") + 1  # the margin keeps rounding from adding a face to a full turn


def _welded(graph: Graph, mesh: Wire, distance: Wire) -> Wire:
    """Close seams and poles. Only the grid's border can meet itself."""
    on_border = graph.wire("GeometryNodeInputMeshVertexNeighbors", out="Face Count").math("LESS_THAN", 4)
    return graph.wire("GeometryNodeMergeByDistance", {0: mesh, "Selection": on_border, "Distance": distance})
