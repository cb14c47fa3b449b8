"""The material of a photograph's surfaces. It is made of Blender's own nodes, so it needs no extension.

It has two shaders. Exporters take the plain one, with the baked texture. EEVEE and Cycles take the other, which
projects the photograph itself wherever the camera sees the surface now, and has the baked texture elsewhere.
"""

from typing import Any

import bpy
import numpy as np
from bpy.types import Image, Material, Object

from ...detectors.photo.view import View
from ..nodes import Graph, Wire
from .roots import BAKED, COVER, LIVE

OWNER = "primitiva_owner"  # an attribute of faces: their object's number in the cover
UV_MAP = "Photo"


def new_material(name: str, photograph: Image, view: View, projector: Object) -> Material:
    """The `projector` stands where the camera did, with x right, y down and z forward."""
    material: Any = bpy.data.materials.new(name)
    material.use_backface_culling, material.roughness = True, 1.0
    if material.node_tree is None:
        material.use_nodes = True
    material.node_tree.nodes.clear()
    graph = Graph(material.node_tree)
    uvs = graph.wire("ShaderNodeUVMap", uv_map=UV_MAP)
    baked = graph.wire("ShaderNodeTexImage", {"Vector": uvs}, name=BAKED, label=BAKED, extension="EXTEND")
    plain = graph.wire("ShaderNodeBsdfPrincipled", {"Base Color": baked, "Roughness": 1.0, "Specular IOR Level": 0.0})
    exported = graph.node("ShaderNodeOutputMaterial", {"Surface": plain}, label="Exported")
    surface = graph.wires("ShaderNodeNewGeometry")
    projected, is_seen = _projected(graph, photograph, view, projector)
    faces_camera = (_place_of(graph, projector) - surface["Position"]).vector("DOT_PRODUCT", surface["True Normal"])
    live = graph.wire("ShaderNodeValue", name=LIVE, label=LIVE)
    live.socket.default_value = 1.0
    share = is_seen * faces_camera.math("GREATER_THAN", 0.0) * live
    color = graph.wire("ShaderNodeMix", {0: share, 6: baked, 7: projected}, 2, data_type="RGBA")
    front, back = graph.wire("ShaderNodeEmission", {"Color": color}), graph.wire("ShaderNodeBsdfTransparent")
    shader = graph.wire("ShaderNodeMixShader", {0: surface["Backfacing"], 1: front, 2: back})  # to see into the room
    for engine in ("EEVEE", "CYCLES"):
        graph.node("ShaderNodeOutputMaterial", {"Surface": shader}, target=engine)
    exported.is_active_output = True
    material.node_tree.nodes.active = baked.socket.node  # which the solid view shows
    return material


def keep_only_baked(material: Any) -> None:
    """Some exporters copy every image of a material, whether they use it or not."""
    tree = material.node_tree
    tree.animation_data_clear()
    for node in [node for node in tree.nodes if node.type == "TEX_IMAGE" and node.name != BAKED]:
        tree.nodes.remove(node)


def _projected(graph: Graph, photograph: Image, view: View, projector: Object) -> tuple[Wire, Wire]:
    """The photograph's colour, and whether the point is in the frame and hidden by no other object."""
    point = graph.wire("ShaderNodeTexCoord", out="Object", object=projector)
    depth = graph.wire("ShaderNodeSeparateXYZ", {0: point}, "Z")
    slopes = graph.wire("ShaderNodeVectorMath", {0: point, 1: depth}, operation="DIVIDE")
    (x, y), (across, down) = (view.principal_point + 0.5) / view.size, view.focal / np.array(view.size)
    uvs = graph.wire("ShaderNodeMapping", {0: slopes, "Location": (x, 1 - y, 0), "Scale": (across, -down, 0)})
    color = graph.wire("ShaderNodeTexImage", {"Vector": uvs}, image=photograph, extension="EXTEND")
    cover = graph.node(
        "ShaderNodeTexImage", {"Vector": uvs}, name=COVER, label=COVER, interpolation="Closest", extension="CLIP"
    )
    channels = graph.wires("ShaderNodeSeparateColor", {0: Wire(graph, cover.outputs["Color"])})
    owner = graph.wire("ShaderNodeAttribute", out=2, attribute_name=OWNER)
    is_open = (
        channels["Red"].math("COMPARE", owner, 0.5).math("MAXIMUM", (channels["Green"] * depth).math("LESS_THAN", 1))
    )
    return color, is_open * Wire(graph, cover.outputs["Alpha"]) * depth.math("GREATER_THAN", 0.0)


def _place_of(graph: Graph, obj: Object) -> Wire:
    """No node tells where another object is, so drivers do. They have no expression, and run with scripts off."""
    node = graph.node("ShaderNodeCombineXYZ", label=obj.name)
    for axis, socket in zip("XYZ", node.inputs, strict=True):
        driver = socket.driver_add("default_value").driver
        driver.type, variable = "AVERAGE", driver.variables.new()
        variable.type = "TRANSFORMS"
        variable.targets[0].id, variable.targets[0].transform_type = obj, f"LOC_{axis}"
    return Wire(graph, node.outputs[0])
