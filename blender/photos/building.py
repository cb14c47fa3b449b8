"""A photograph's result as editable planes and boxes, with its camera and its picture."""

import json
from collections import Counter
from dataclasses import replace
from typing import Any

import bpy
import numpy as np
from bpy.types import Image, Object
from PIL import Image as Pillow

from ...detectors.depth.camera import Camera
from ...detectors.model import Model
from ...detectors.photo.result import Photo, normal_colors, shades_of
from ...detectors.photo.view import View
from ...errors import PrimitivaError
from ...progress import Steps, finished
from .. import records, roster
from ..frames import set_frame
from ..results import all_or_nothing, building_result
from ..scans.cameras import look_through, new_camera
from . import images, roots
from .material import new_material
from .projecting import projecting


def build_photo(found: Photo, name: str, normal_map: bool = False) -> Object:
    """Add the result of `primitiva.photo`, and return its root. Its camera becomes the scene's."""
    return finished(building_photo(found, name, normal_map))


def building_photo(found: Photo, name: str, normal_map: bool) -> Steps[Object]:
    if found.picture is None:
        raise PrimitivaError("a saved result does not hold its photograph; run photo on that again")
    with all_or_nothing():
        root = yield from building_result(_detection(found), name, None, None)
        root.name = root.users_collection[0].name = f"{name} Photo"
        root.empty_display_size = found.camera.position[2] / 5
        _name_parts(root, found)
        photograph = images.new_picture(f"{name} Photograph", Pillow.fromarray(found.picture))
        camera = _add_camera(root, name, found.camera, photograph)
        material = new_material(f"{name} Photo", photograph, found.camera, _add_projector(root, name, found.camera))
        for block in (material, photograph):
            records.mark(block, "photo_part", name=name)
        records.update(
            root,
            name=name,
            photograph=photograph,
            material=material,
            found=contents(found),
            view=json.dumps(found.camera.to_dict()),
        )
        if found.primitives:
            yield from projecting(root, found.picture)
        if normal_map:
            yield None
            records.update(root, **_normal_images(found, name))
    _exclude_others(root)
    scene: Any = bpy.context.scene
    look_through(camera, _pinhole(found.camera), scene)
    scene.view_settings.view_transform = "Standard"  # any other would change the photograph's colours
    bpy.context.view_layer.objects.active = camera
    return root


def contents(found: Photo) -> str:
    """Such as "the floor, 2 walls, 1 box"."""
    counts = Counter(group["kind"] for group in found.groups)
    plurals = {"wall": "walls", "box": "boxes"}
    parts = [
        f"{count} {plurals[kind] if count > 1 else kind}" if kind in plurals else f"the {kind}"
        for kind, count in counts.items()
    ]
    return ", ".join(parts) or "only the camera"


def _exclude_others(root: Object) -> None:
    """Every photograph's room is at the origin, where an earlier one would hide this."""
    for layer in bpy.context.view_layer.layer_collection.children:
        owners = {roots.root_of(obj) for obj in layer.collection.all_objects}
        if owners and owners.isdisjoint({None, root}):
            layer.exclude = True


def _detection(found: Photo) -> Model:
    """A wall is one plane, and needs no group around it. Boxes share no mesh, as each has its own UVs."""
    boxes = [group | {"parent": None} for group in found.groups if group["kind"] == "box"]
    return replace(Model.from_dict(found.to_dict(), np.empty(0, np.int32)), groups=boxes)


def _name_parts(root: Object, found: Photo) -> None:
    planes, boxes, counts = roster.primitive_objects(root), iter(roster.group_objects(root)), Counter[str]()
    for group in found.groups:
        counts[kind := group["kind"]] += 1
        obj = next(boxes) if kind == "box" else planes[group["members"][0]]
        obj.name = obj.data.name = kind.title() + f" {counts[kind]}" * (kind in ("wall", "box"))
        obj.show_wire = True  # from the camera, nothing else tells it from the photograph


def _pinhole(view: View) -> Camera:
    return Camera(*view.size, view.focal, view.focal, *view.principal_point)


def _add_camera(root: Object, name: str, view: View, photograph: Image) -> Object:
    camera = _place(new_camera(_pinhole(view), f"{name} Camera"), root, view, (1, -1, -1))
    lens: Any = camera.data
    height = view.position[2] * root.scale.z
    lens.clip_start, lens.clip_end, lens.display_size = height / 100, height * 1000, view.position[2] / 5
    lens.show_background_images, background = True, lens.background_images.new()
    background.image, background.alpha = photograph, 1.0
    return camera


def _add_projector(root: Object, name: str, view: View) -> Object:
    """It stays where the photograph was taken, so that the camera is free to move."""
    projector = _place(bpy.data.objects.new(f"{name} Projector", None), root, view, (1, 1, 1))
    projector.empty_display_size, projector.hide_select = view.position[2] / 1000, True
    return projector


def _place(obj: Object, root: Object, view: View, signs: tuple[int, int, int]) -> Object:
    obj.parent = root
    set_frame(obj, view.position, view.rotation * np.array(signs)[:, None])
    records.mark(obj, "photo_part")
    root.users_collection[0].objects.link(obj)
    return obj


def _normal_images(found: Photo, name: str) -> dict[str, Image]:
    """At the working size, which has all their detail."""
    maps = {"normals": normal_colors(found.coarse_normals), "confidence": shades_of(found.coarse_confidence)}
    return {
        key: images.new_picture(f"{name} {key.title()}", Pillow.fromarray(one), is_data=True)
        for key, one in maps.items()
    }
