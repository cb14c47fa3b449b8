"""The node group that shows a cloud in its primitives' colours.

Blender's solid view colours neither loose vertices nor a point cloud's attributes. It does show a point cloud's
material, so the group makes one cloud for each colour.
"""

from bpy.types import Material, NodeTree, Object

from . import palette
from .inputs import add_nodes, our_modifier, read_inputs, set_inputs
from .nodes import Graph, Input, Wire, shared_group

LABEL = "primitiva_label"
RADIUS = Input("Radius", 0.01, "Draw each point this large", "DISTANCE", minimum=0.0)


def add_dots(obj: Object, radius: float) -> None:
    add_nodes(obj, "Dots", by_label(), {"Radius": radius})


def by_label() -> NodeTree:
    return shared_group("dots", [RADIUS], _dots)


def draw_with(obj: Object, group: NodeTree) -> None:
    """Colour the dots with another group, at the size that they have."""
    modifier = our_modifier(obj)
    if modifier.node_group != group:
        values = read_inputs(modifier)
        modifier.node_group = group
        set_inputs(modifier, values)


def colored(graph: Graph, given: dict[str, Wire], color: Wire, materials: dict[int, Material]) -> Wire:
    """A cloud for each of the materials, of the points whose `color` is its key. Other points are left out."""
    points = graph.wire("GeometryNodeMeshToPoints", {0: given["Geometry"], "Radius": given["Radius"]})
    split = graph.wires("GeometryNodeSplitToInstances", {0: points, "Group ID": color})
    clouds = []
    for key, material in materials.items():
        chosen = split["Group ID"].math("COMPARE", key, 0.5)
        cloud = graph.wire("GeometryNodeSeparateGeometry", {0: split["Instances"], 1: chosen}, domain="INSTANCE")
        clouds.append(graph.wire("GeometryNodeSetMaterial", {0: cloud, "Material": material}))
    return graph.join(clouds)


def _dots(graph: Graph, given: dict[str, Wire]) -> Wire:
    label = graph.wire("GeometryNodeInputNamedAttribute", {"Name": LABEL}, data_type="INT")
    unassigned = len(palette.COLORS) - 1
    materials = {-1 if index == unassigned else index: palette.material(index) for index in range(unassigned + 1)}
    return colored(graph, given, label.math("MODULO", unassigned), materials)  # -1 stays -1
