"""One collider as an object. A primitive's dimensions are the inputs of a node group, and a hull is a plain mesh."""

from functools import partial
from typing import Any

import bpy
import numpy as np
from bpy.types import Mesh, Object

from ...errors import PrimitivaError
from ...proxies.colliders.result import SEGMENTS, Collider, moved, own_mesh
from .. import arrays, records
from ..inputs import add_nodes, our_modifier, read_inputs
from ..nodes import Graph, Input, Wire, shared_group

_SIDES = ("Width", "Depth", "Height")
_INPUTS = {"box": _SIDES, "sphere": ("Radius",), "capsule": ("Radius", "Length"), "cylinder": ("Radius", "Length")}
_HELP = {
    **{side: f"Set the size along {axis}" for side, axis in zip(_SIDES, "XYZ", strict=True)},
    "Radius": "Set the radius",
    "Length": "Set the length of the straight part, along Z",
}
_GROUP = " collider"  # follows the kind in a group's key
_DISTORTION = 1e-4  # unequal scale or shear up to this is taken for rounding


def new_mesh(shape: Collider, name: str, scale: float = 1.0) -> Mesh:
    points, faces = own_mesh(shape)
    mesh = bpy.data.meshes.new(name)
    arrays.Polygons.of_lists(points * scale, faces).fill(mesh)
    mesh.shade_flat()
    return mesh


def add_inputs(obj: Object, shape: Collider, scale: float) -> None:
    if names := _INPUTS.get(kind := shape["kind"]):
        inputs = [Input(name, 1.0, _HELP[name], "DISTANCE", minimum=0.0) for name in names]
        sizes = shape["size"] if kind == "box" else [shape[name.lower()] for name in names]
        values = {name: size * scale for name, size in zip(names, sizes, strict=True)}
        add_nodes(obj, kind.title(), shared_group(kind + _GROUP, inputs, partial(_geometry, kind)), values)


def _geometry(kind: str, graph: Graph, size: dict[str, Wire]) -> Wire:
    if kind == "box":
        sides = graph.wire("ShaderNodeCombineXYZ", {axis: size[side] for axis, side in enumerate(_SIDES)})
        return graph.wire("GeometryNodeMeshCube", {"Size": sides})
    if kind == "cylinder":
        inputs = {"Vertices": SEGMENTS, "Radius": size["Radius"], "Depth": size["Length"]}
        return graph.wire("GeometryNodeMeshCylinder", inputs)
    ball = graph.wire(
        "GeometryNodeMeshUVSphere", {"Segments": SEGMENTS, "Rings": SEGMENTS // 2, "Radius": size["Radius"]}
    )
    if kind == "sphere":
        return ball
    offsets = (graph.wire("ShaderNodeCombineXYZ", {"Z": size["Length"] * side}) for side in (-0.5, 0.5))
    ends = [graph.wire("GeometryNodeSetPosition", {0: ball, "Offset": offset}) for offset in offsets]
    return graph.wire("GeometryNodeConvexHull", {0: graph.join(ends)})


def read_collider(obj: Object) -> Collider:
    """As it now is, in world space. What is no longer a true primitive is the hull of its mesh."""
    world = np.array(obj.matrix_world, np.float64)
    shape = _primitive(obj, world[:3, :3].T) or _hull(obj, world[:3, :3].T)
    return moved(shape, np.eye(3), 1.0, world[:3, 3])


def _hull(obj: Object, axes: Any) -> Collider:
    points = arrays.positions(obj.evaluated_get(bpy.context.evaluated_depsgraph_get()).data) @ axes
    if len(points) < 4 or np.linalg.matrix_rank(points - points[0], 1e-6 * np.ptp(points, axis=0).max()) < 3:
        raise PrimitivaError(f"the collider {obj.name} is flat; give it some thickness, or delete it")
    return {"kind": "hull", "vertices": points}


def _primitive(obj: Object, axes: Any) -> Collider | None:
    """`axes` are rows, with the object's scale in them."""
    modifier, scale = our_modifier(obj), np.linalg.norm(axes, axis=1)
    if not modifier or len(obj.modifiers) > 1 or not modifier.show_viewport or not scale.all():
        return None
    kind, given = records.value(modifier.node_group, "key").removesuffix(_GROUP), read_inputs(modifier)
    if kind not in _INPUTS or not all(given.get(name, 0) > 0 for name in _INPUTS[kind]):
        return None
    wanted = scale[{"box": [0, 1, 2], "cylinder": [0, 0, 2]}.get(kind, [0, 0, 0])]
    if not np.allclose(axes @ axes.T / np.outer(wanted, wanted), np.eye(3), rtol=0, atol=_DISTORTION):
        return None
    x, y, z = axes / scale[:, None]
    shape = {"kind": kind, "center": np.zeros(3)}
    if kind == "box":
        return shape | {"axes": [x, y, np.cross(x, y)], "size": scale * [given[side] for side in _SIDES]}
    shape["radius"] = given["Radius"] * scale[0]
    return shape if kind == "sphere" else shape | {"axis": z, "length": given["Length"] * scale[2]}
