"""The node groups that make a step's body from its sketch."""

import math

from bpy.types import GeometryNodeTree

from ..nodes import Graph, Input, Wire, shared_group
from ..surfaces import Wires, angle

_SKETCH = Input("Sketch", None, "Take the loops from this curve")
_OVERLAP = Input("Overlap", 0.0, "Swell by this much, so that flush faces leave no skin", "DISTANCE", 0.0)
_DEPTH = Input("Depth", 1.0, "Extrude this far along Z", "DISTANCE", 0.0)
_ANGLE = angle("Angle", "Revolve this far about Y", math.tau, 0.0, math.tau)
_SEGMENTS = Input("Segments", 96, "Divide a full turn into this many faces", minimum=3, maximum=1024)
_WELD = 1e-6  # of the size: above single-precision rounding, and below any edge
_SHARP = math.radians(20)


def sweep_group(kind: str) -> GeometryNodeTree:
    if kind == "extrude":
        return shared_group(kind, (_SKETCH, _DEPTH, _OVERLAP), _extruded)
    return shared_group(kind, (_SKETCH, _ANGLE, _SEGMENTS, _OVERLAP), _revolved)


def shading_group() -> GeometryNodeTree:
    return shared_group("shading", (), _shaded)


def _extruded(graph: Graph, given: Wires) -> Wire:
    base = _filled(graph, given)
    offset = graph.wire("ShaderNodeCombineXYZ", {"Z": given["Depth"]})
    raised = graph.wire("GeometryNodeExtrudeMesh", {0: base, "Offset": offset, "Individual": False})
    return _closed(graph, graph.join([raised, graph.wire("GeometryNodeFlipFaces", {0: base})]), given)


def _revolved(graph: Graph, given: Wires) -> Wire:
    """A straight bar of the sketch, whose length is the angle, bent round the axis."""
    count = (given["Angle"] / math.tau * given["Segments"] - 0.01).math("CEIL") + 1
    line = graph.wire("GeometryNodeCurvePrimitiveLine", {"End": (0, 0, 1)})
    path = graph.wire("GeometryNodeResampleCurve", {0: line, "Count": count})
    sides = graph.wire("GeometryNodeCurveToMesh", {0: path, "Profile Curve": _sketch(graph, given)})
    cap = _filled(graph, given)  # which, unlike Fill Caps, leaves holes open
    whole = given["Angle"].math("GREATER_THAN", math.tau * (1 - _WELD))
    cap = graph.wire("GeometryNodeDeleteGeometry", {0: cap, "Selection": whole})
    far_cap = graph.wire("GeometryNodeSetPosition", {0: cap, "Offset": (0, 0, 1)})
    bar = graph.join([sides, far_cap, graph.wire("GeometryNodeFlipFaces", {0: cap})])
    place = graph.wires("ShaderNodeSeparateXYZ", {0: graph.wire("GeometryNodeInputPosition")})
    turn = (place["Z"] - 1) * given["Angle"]  # from the far end, which keeps the faces outwards
    bent = {"X": place["X"] * turn.cos(), "Y": place["Y"], "Z": place["X"] * turn.sin()}
    mesh = graph.wire("GeometryNodeSetPosition", {0: bar, "Position": graph.wire("ShaderNodeCombineXYZ", bent)})
    return _closed(graph, mesh, given)


def _sketch(graph: Graph, given: Wires) -> Wire:
    """In its own space. Going through world matrices would round it off its plane and off the axis."""
    return graph.wire("GeometryNodeObjectInfo", {0: given["Sketch"]}, "Geometry", transform_space="ORIGINAL")


def _filled(graph: Graph, given: Wires) -> Wire:
    node = graph.node("GeometryNodeFillCurve", {0: _sketch(graph, given)})
    if "Mode" in node.inputs:  # from Blender 5
        node.inputs["Mode"].default_value = "N-gons"
    else:
        node.mode = "NGONS"
    return Wire(graph, node.outputs[0])


def _closed(graph: Graph, mesh: Wire, given: Wires) -> Wire:
    """Weld the seams, drop the edges that are left on an axis, and swell."""
    box = graph.wires("GeometryNodeBoundBox", {0: mesh})
    size = graph.wire("ShaderNodeVectorMath", {0: box["Min"], 1: box["Max"]}, "Value", operation="DISTANCE")
    mesh = graph.wire("GeometryNodeMergeByDistance", {0: mesh, "Distance": size * _WELD})
    loose = graph.wire("GeometryNodeInputMeshEdgeNeighbors").math("LESS_THAN", 1)
    mesh = graph.wire("GeometryNodeDeleteGeometry", {0: mesh, "Selection": loose}, domain="EDGE")
    outwards = {0: graph.wire("GeometryNodeInputNormal"), "Scale": given["Overlap"]}
    offset = graph.wire("ShaderNodeVectorMath", outwards, operation="SCALE")
    return graph.wire("GeometryNodeSetPosition", {0: mesh, "Offset": offset})


def _shaded(graph: Graph, given: Wires) -> Wire:
    gentle = graph.wire("GeometryNodeInputMeshEdgeAngle").math("LESS_THAN", _SHARP)
    mesh = graph.wire("GeometryNodeSetShadeSmooth", {0: given["Geometry"], 2: gentle}, domain="EDGE")
    return graph.wire("GeometryNodeSetShadeSmooth", {0: mesh})
