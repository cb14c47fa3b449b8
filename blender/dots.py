"""The node group that shows a cloud in its primitives' colours.

Blender's solid view colours neither loose vertices nor a point cloud's attributes. It does show a point cloud's
material, so the group makes one cloud for each colour.
"""

from bpy.types import Object

from . import palette
from .inputs import add_nodes
from .nodes import Graph, Input, Wire, shared_group

LABEL = "primitiva_label"
_RADIUS = Input("Radius", 0.01, "Draw each point this large", "DISTANCE", minimum=0.0)


def add_dots(obj: Object, radius: float) -> None:
    add_nodes(obj, "Dots", shared_group("dots", [_RADIUS], _dots), {"Radius": radius})


def _dots(graph: Graph, given: dict[str, Wire]) -> Wire:
    label = graph.wire("GeometryNodeInputNamedAttribute", {"Name": LABEL}, data_type="INT")
    unassigned = len(palette.COLORS) - 1
    color = label.math("MODULO", unassigned)  # -1 stays -1
    points = graph.wire("GeometryNodeMeshToPoints", {0: given["Geometry"], "Radius": given["Radius"]})
    split = graph.wires("GeometryNodeSplitToInstances", {0: points, "Group ID": color})
    clouds = []
    for index in range(len(palette.COLORS)):
        chosen = split["Group ID"].math("COMPARE", -1 if index == unassigned else index, 0.5)
        cloud = graph.wire("GeometryNodeSeparateGeometry", {0: split["Instances"], 1: chosen}, domain="INSTANCE")
        clouds.append(graph.wire("GeometryNodeSetMaterial", {0: cloud, "Material": palette.material(index)}))
    return graph.join(clouds)
