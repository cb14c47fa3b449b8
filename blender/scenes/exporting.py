"""The job that writes a scene to a file. It replaces the open file, so it runs in a scratch Blender only."""

from pathlib import Path

import bpy
from bpy.types import Object

from ...detectors.structure.result import Scene
from ...errors import PrimitivaError
from ...formats.capture import Capture
from ...formats.shown import shown
from ...progress import Progress, finished
from .. import exporting, viewport
from ..scans.building import building_scan
from . import roots
from .building import build_scene
from .levelling import standing_alone
from .showing import show_ceilings


def write(scene: Scene, scan: Capture | None, path: str, name: str, progress: Progress) -> None:
    progress(0.0, "Writing")
    bpy.ops.wm.read_homefile(use_empty=True)
    root, suffix = build_scene(scene, name, scan and _hidden_scan(scan, scene, name)), Path(path).suffix.lower()
    try:
        if suffix == ".blend":
            bpy.context.view_layer.objects.active = root
            viewport.show_materials(root, bpy.data.screens)
            exporting.save_blend(root, roots.parts(root), path)
        else:
            exporting.EXPORTERS[suffix](_for_others(root), path)
    except OSError as error:
        raise PrimitivaError(str(error.strerror)) from error


def _hidden_scan(scan: Capture, scene: Scene, name: str) -> Object:
    obj = finished(building_scan(shown(scan), name, bpy.context.scene.collection, standing_alone(scene)))
    obj.hide_set(True)
    obj.hide_render = True
    return obj


def _for_others(root: Object) -> Object:
    """Other programs get solid ceilings, and no rooms' outlines, which have no faces."""
    show_ceilings(root, True)
    for room in roots.parts(root, "room"):
        empty = bpy.data.objects.new("Room", None)
        empty.parent, empty.matrix_basis = room.parent, room.matrix_basis
        empty.id_properties_ensure().update(room.id_properties_ensure())
        bpy.context.scene.collection.objects.link(empty)
        for child in room.children:
            child.parent = empty
        name = room.name
        bpy.data.objects.remove(room)
        empty.name = name
    return root
