"""The Blender material for an asset's: the source's own, or a new one with its textures packed."""

from typing import Any

import bpy
import numpy as np
from bpy.types import Image

from ...proxies.asset import Material, Texture
from .. import records


def material_for(material: Material) -> bpy.types.Material | None:
    if material.source == "":
        return None
    own = (one for one in bpy.data.materials if one.name_full == material.source)
    return next(own, None) or _new_material(material)


def _new_material(material: Material) -> bpy.types.Material:
    """Wired as the glTF importer wires its own, which is what the exporters know."""
    made = bpy.data.materials.new(material.name)
    records.mark(made, "proxy_part", name=material.name)
    if made.node_tree is None:
        made.use_nodes = True
    tree = made.node_tree
    shader: Any = next(node for node in tree.nodes if node.type == "BSDF_PRINCIPLED")
    made.diffuse_color = shader.inputs["Base Color"].default_value = material.color
    made.roughness = shader.inputs["Roughness"].default_value = 0.8
    factors = []
    if material.normal_map:
        image = _image_node(tree, material.normal_map, f"{material.name}_Normal", is_color=False)
        normal = _node(tree, "NormalMap", {"Color": image.outputs["Color"]}, uv_map=material.normal_map.uv_set)
        tree.links.new(normal.outputs[0], shader.inputs["Normal"])
    if material.texture:
        tree.nodes.active = image = _image_node(tree, material.texture, f"{material.name}_Color", is_color=True)
        factors.append(image.outputs["Color"])
        if material.alpha_cutoff is not None:
            tree.links.new(_cut(tree, image.outputs["Alpha"], material.alpha_cutoff), shader.inputs["Alpha"])
    if material.color_set:
        factors.append(_node(tree, "VertexColor", {}, layer_name=material.color_set).outputs["Color"])
    if factors:
        color = factors[0]
        for factor in factors[1:] + [material.color] * (min(material.color[:3]) < 1):
            mix = _node(tree, "Mix", {0: 1.0, 6: color, 7: factor}, data_type="RGBA", blend_type="MULTIPLY")
            color = mix.outputs[2]
        tree.links.new(color, shader.inputs["Base Color"])
    return made


def _cut(tree: Any, alpha: Any, cutoff: float) -> Any:
    below = _node(tree, "Math", {0: alpha, 1: cutoff}, operation="LESS_THAN")
    return _node(tree, "Math", {0: 1.0, 1: below.outputs[0]}, operation="SUBTRACT").outputs[0]


def _image_node(tree: Any, texture: Texture, name: str, is_color: bool) -> Any:
    uvs = _node(tree, "UVMap", {}, uv_map=texture.uv_set)
    return _node(tree, "TexImage", {"Vector": uvs.outputs[0]}, image=_new_image(texture, name, is_color))


def _node(tree: Any, kind: str, inputs: dict[Any, Any], **settings: Any) -> Any:
    node = tree.nodes.new(f"ShaderNode{kind}")
    node.location = (-1200 + 300 * (len(tree.nodes) % 4), 300 - 300 * (len(tree.nodes) // 4))
    for name, setting in settings.items():
        setattr(node, name, setting)
    for key, given in inputs.items():
        if isinstance(given, bpy.types.NodeSocket):
            tree.links.new(given, node.inputs[key])
        else:
            node.inputs[key].default_value = given
    return node


def _new_image(texture: Texture, name: str, is_color: bool) -> Image:
    height, width = texture.pixels.shape[:2]
    image = bpy.data.images.new(name, width, height, alpha=is_color, is_data=not is_color)
    records.mark(image, "proxy_part", name=name)
    image.pixels.foreach_set(texture.pixels.reshape(-1) / np.float32(255))  # type: ignore[attr-defined]
    image.pack()
    return image


def flip_green(material: Any) -> None:
    """Make the normal map of a material that was made here one with green against v."""
    for node in material.node_tree.nodes:
        if node.type == "TEX_IMAGE" and node.image and node.image.colorspace_settings.is_data:
            pixels = np.empty(len(node.image.pixels), np.float32)
            node.image.pixels.foreach_get(pixels)
            pixels[1::4] = 1 - pixels[1::4]
            node.image.pixels.foreach_set(pixels)
            node.image.pack()
