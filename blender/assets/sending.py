"""An asset and its products on their way to a scratch Blender, where an export may change them freely."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import bpy
from bpy.types import Object

from ..units import scene_units
from . import choosing
from .skin import armature_of


@contextmanager
def sent(members: list[Object]) -> Iterator[dict[str, Any]]:
    """Save the objects, with all that they use, to a temporary file, and yield what `received` takes."""
    scene = bpy.context.scene
    roots = choosing.products_of(members, scene).values()
    objects = [*members, *(obj for root in roots for obj in (root, *root.children_recursive))]
    objects = list(dict.fromkeys(filter(None, [*objects, armature_of(objects)])))
    with TemporaryDirectory(prefix="primitiva-") as folder:
        file = str(Path(folder, "asset.blend"))
        bpy.data.libraries.write(file, set(objects), path_remap="ABSOLUTE", fake_user=True)
        yield {
            "file": file,
            "members": [obj.name for obj in members],
            "others": [obj.name for obj in objects[len(members) :]],
            "units": scene_units(scene),
            "frame": scene.frame_current,
        }


def received(objects: dict[str, Any]) -> list[Object]:
    """Make them the open file's only objects, and give the asset's."""
    bpy.ops.wm.read_homefile(use_empty=True)
    libraries: Any = bpy.data.libraries
    with libraries.load(objects["file"]) as (_, loaded):
        loaded.objects = [*objects["members"], *objects["others"]]
    scene = bpy.context.scene
    for obj in filter(None, loaded.objects):
        scene.collection.objects.link(obj)
    scene.frame_set(objects["frame"])
    return [obj for obj in loaded.objects[: len(objects["members"])] if obj]
