"""Finding a photograph's objects, and the image that the user means. Needs no numpy, so that panels can use it."""

import json
from pathlib import Path
from typing import Any

from bpy.types import Image, Object

from .. import records

BAKED, COVER, LIVE = "Baked", "Cover", "Live"  # the names of the material's nodes


def root_of(obj: Object | None) -> Object | None:
    """The root of the photograph that an object is under. The user's own objects can be, too."""
    while obj and not (records.is_current(obj, "root") and records.value(obj, "view")):
        obj = obj.parent
    return obj


def view_of(root: Object) -> dict[str, Any]:
    """The result format of the camera, as it was found."""
    return json.loads(records.value(root, "view"))


def camera_of(root: Object) -> Object | None:
    return next((obj for obj in root.children if obj.type == "CAMERA" and records.role_of(obj)), None)


def meshes(root: Object) -> list[Object]:
    return [obj for obj in root.children_recursive if obj.type == "MESH"]


def whole_of(obj: Object) -> Object:
    """The box, for one of the hidden planes that it was made from, and otherwise the object itself."""
    return obj.parent if records.role_of(obj) == "primitive" and records.is_whole(obj.parent) else obj


def surfaces(root: Object) -> list[Object]:
    """The meshes that are shown."""
    return [obj for obj in meshes(root) if whole_of(obj) == obj]


def node_of(root: Object, name: str) -> Any:
    material = records.value(root, "material")
    return material and material.node_tree.nodes.get(name)


def camera_height(root: Object) -> float:
    """Above the floor, in Blender units."""
    return view_of(root)["position"][2] * root.matrix_world.col[2].xyz.length


def rescale(root: Object, factor: float) -> None:
    """About the floor under the camera, so that the camera sees the same picture."""
    root.scale = root.scale * factor
    if camera := camera_of(root):
        camera.data.clip_start *= factor
        camera.data.clip_end *= factor


def name_for(image: Image) -> str:
    """What to call the result of an image."""
    if records.role_of(image):
        return records.value(image, "name")
    return image.name.removesuffix(Path(image.filepath_raw).suffix)


def image_of(obj: Any) -> Image | None:
    """That of an image empty, a camera's background, a photograph's part, or the colour of a material."""
    if obj is None or (obj.type == "EMPTY" and obj.data):
        return obj and obj.data
    if root := root_of(obj):
        return records.value(root, "photograph")
    if obj.type == "CAMERA":
        return next((one.image for one in obj.data.background_images if one.source == "IMAGE" and one.image), None)
    tree = obj.active_material and obj.active_material.node_tree
    nodes = [node for node in (tree.nodes if tree else ()) if node.type == "TEX_IMAGE" and node.image]
    nodes.sort(key=lambda node: (node.image.colorspace_settings.is_data, node != tree.nodes.active))
    return nodes[0].image if nodes else None
