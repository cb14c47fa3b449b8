"""What baking needs of a Blender material, found by following its nodes back from the output."""

from dataclasses import dataclass, field
from typing import Any

import bpy
import numpy as np
from bpy.types import Image
from mathutils import Euler, Matrix
from numpy.typing import NDArray

from ...proxies.asset import Material, Texture
from ...proxies.colors import to_srgb
from .wiring import Place, linked_inputs, origin_of, shaders_of

_LUMINANCE = np.array([0.2126, 0.7152, 0.0722], np.float32)
_HALF = 0.5


@dataclass
class _Product:
    """A value as a constant, times an image, times a colour attribute. What nodes do beyond that is left out."""

    constant: NDArray[np.float64] = field(default_factory=lambda: np.ones(3))
    image: Place | None = None  # an output of an Image Texture node
    color_set: str | None = None  # empty for the mesh's default
    threshold: float | None = None

    def times(self, other: "_Product") -> "_Product":
        color_set = other.color_set if self.color_set is None else self.color_set
        return _Product(self.constant * other.constant, self.image or other.image, color_set, self.threshold)


class MaterialReader:
    """Reads each image once. A UV set or colour set with an empty name is the mesh's default."""

    def __init__(self, textures: bool) -> None:
        self._textures = textures
        self._pixels: dict[Image, NDArray[np.uint8] | None] = {}
        self.warnings: list[str] = []

    def read(self, source: bpy.types.Material) -> Material:
        material = Material(source.name, list(source.diffuse_color), source=source.name_full)
        shader, opacity = shaders_of(source)
        if shader is None:
            return material
        color = _product(shader.input("Base Color") or shader.input("Color"))
        opacity = opacity or shader.input("Alpha")
        alpha = _product(opacity) if opacity else _Product()
        material.color = [*color.constant.tolist(), float(alpha.constant[0])]
        material.color_set = color.color_set
        material.texture = self._texture(color.image)
        if mask := self._texture(alpha.image):
            material.texture = _with_alpha(material.texture, mask, alpha.image.socket.name == "Alpha")
        if mask and material.texture.pixels[..., 3].min() < 255:
            material.alpha_cutoff = alpha.threshold or _HALF * material.color[3]
        elif material.texture and material.texture.pixels[..., 3].min() < 255:  # Blender shows it opaque
            material.texture.pixels = material.texture.pixels | np.array([0, 0, 0, 255], np.uint8)
        material.normal_map = self._texture(_normal_image(shader.input("Normal")))
        return material

    def _texture(self, place: Place | None) -> Texture | None:
        if not (place and self._textures):
            return None
        image = place.node.image
        if image not in self._pixels:
            self._pixels[image] = _pixels_of(image)
            if self._pixels[image] is None:
                self.warnings.append(f"The image {image.filepath or image.name} is missing or cannot be read")
        pixels = self._pixels[image]
        return None if pixels is None else Texture(pixels, *_mapping(place.input("Vector")))


def link_images_directly(material: bpy.types.Material) -> None:
    """Pass by any tint or alpha cut, which would hide an image from the FBX and OBJ exporters."""
    shader, opacity = shaders_of(material)
    if not shader or shader.groups or shader.node.type != "BSDF_PRINCIPLED":
        return
    for name, place in (("Base Color", shader.input("Base Color")), ("Alpha", opacity or shader.input("Alpha"))):
        if (image := _product(place).image) and not image.groups:
            material.node_tree.links.new(image.socket, shader.node.inputs[name])


def _product(place: Place | None) -> _Product:
    if place is None:
        return _Product()
    place = origin_of(place)
    node: Any = place.node
    if not place.socket.is_output or node.type in ("RGB", "VALUE"):
        return _Product(np.resize(np.array(getattr(place.socket, "default_value", 1.0), float), 3))
    if node.type == "TEX_IMAGE":
        return _Product(image=place if node.image else None)
    if node.type in ("VERTEX_COLOR", "ATTRIBUTE"):
        return _Product(color_set=node.layer_name if node.type == "VERTEX_COLOR" else node.attribute_name)
    rules = {"MIX": _mixed, "MIX_RGB": _mixed, "MATH": _calculated, "VALTORGB": _ramped}
    return rules.get(node.type, _passed_on)(place)


def _passed_on(place: Place) -> _Product:
    inputs = linked_inputs(place)
    return _product(inputs[0]) if inputs else _Product(np.full(3, _HALF))


def _ramped(place: Place) -> _Product:
    """A ramp over a procedural pattern stands for its middle colour."""
    pattern = _passed_on(place)
    return pattern if pattern.image else _Product(np.array(place.node.color_ramp.evaluate(_HALF)[:3]))


def _mixed(place: Place) -> _Product:
    node: Any = place.node
    share, first, second = (_product(place.beside(one)) for one in node.inputs if one.enabled)
    amount = _HALF if share.image else float(share.constant[0])
    if node.blend_type == "MULTIPLY":
        second.constant = 1 - amount + amount * second.constant
        return first.times(second) if amount else first
    if node.blend_type != "MIX":
        return first
    if first.image or second.image:
        return first if first.image and (amount <= _HALF or not second.image) else second
    return _Product((1 - amount) * first.constant + amount * second.constant, None, first.color_set)


def _calculated(place: Place) -> _Product:
    """The glTF importer cuts alpha with `1 - (alpha < cutoff)`, and users do with `alpha > cutoff`."""
    node: Any = place.node
    first, second = (_product(place.beside(one)) for one in node.inputs[:2])
    if node.operation == "MULTIPLY":
        return first.times(second)
    if node.operation in ("LESS_THAN", "GREATER_THAN"):
        first.threshold = float(second.constant[0])
    return second if second.image and not first.image else first


def _normal_image(place: Place | None) -> Place | None:
    place = place and origin_of(place)
    if not (place and place.socket.is_output):
        return None
    node: Any = place.node
    if node.type == "NORMAL_MAP":
        return _product(place.input("Color")).image if node.space == "TANGENT" else None
    return _normal_image(place.input("Normal"))


def _mapping(place: Place | None) -> tuple[str, NDArray[np.float64] | None]:
    """The UV set that an image is looked up with, and what a Mapping node does to it."""
    place = place and origin_of(place)
    node: Any = place and place.socket.is_output and place.node
    if not node or node.type != "MAPPING":
        return getattr(node, "uv_map", ""), None
    shift, turn, scale = (node.inputs[name].default_value for name in ("Location", "Rotation", "Scale"))
    matrix = Matrix.LocRotScale(shift, Euler(turn), scale)
    matrix = matrix.inverted_safe() if node.vector_type == "TEXTURE" else matrix
    return _mapping(place.input("Vector"))[0], np.array(matrix)[:2, [0, 1, 3]]


def _pixels_of(image: Image) -> NDArray[np.uint8] | None:
    width, height = image.size
    if not width * height:
        return None
    values = np.empty((height, width, image.channels), np.float32)
    image.pixels.foreach_get(values.reshape(-1))  # type: ignore[attr-defined]
    if image.channels != 4:
        values = np.dstack([np.broadcast_to(values, (height, width, 3)), np.ones((height, width), np.float32)])
    if image.is_float and not image.colorspace_settings.is_data:
        values[..., :3] = to_srgb(values[..., :3])
    values *= 255
    return np.rint(values.clip(0, 255, out=values), out=values).astype(np.uint8)


def _with_alpha(texture: Texture | None, mask: Texture, from_alpha: bool) -> Texture:
    if texture and texture.pixels is mask.pixels and from_alpha:
        return texture
    alpha = mask.pixels[..., 3] if from_alpha else np.rint(mask.pixels[..., :3] @ _LUMINANCE).astype(np.uint8)
    texture = texture or Texture(np.full((1, 1, 4), 255, np.uint8), mask.uv_set, mask.transform)
    size = np.maximum(texture.pixels.shape[:2], alpha.shape)
    texture.pixels = np.dstack([_stretched(texture.pixels[..., :3], size), _stretched(alpha, size)])
    return texture


def _stretched(pixels: NDArray[np.uint8], size: NDArray[np.int64]) -> NDArray[np.uint8]:
    rows, columns = (np.arange(new) * old // new for new, old in zip(size, pixels.shape, strict=False))
    return pixels[rows][:, columns]
