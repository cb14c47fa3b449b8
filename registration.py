"""Enabling and disabling the extension. Enabling imports neither numpy, numba nor scipy."""

# Blender's stubs declare no result for the functions that make properties and commands.
# mypy: disable-error-code="func-returns-value"

import atexit
import os
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path

import bpy

from .blender.inspection.state import SCANS
from .operators import redo
from .operators.align import PRIMITIVA_OT_align
from .operators.animated import PRIMITIVA_OT_animated_spheres
from .operators.asset_export import PRIMITIVA_OT_export_asset
from .operators.billboards import BILLBOARD_SETTINGS, PRIMITIVA_OT_billboards, PRIMITIVA_OT_rebake, PrimitivaBillboards
from .operators.colliders import COLLIDER_SETTINGS, PRIMITIVA_OT_colliders, PrimitivaColliders
from .operators.corrections import edits, instant, relating, tidying
from .operators.detail import DETAIL, PrimitivaDetail
from .operators.detect import PRIMITIVA_OT_detect
from .operators.fitting.brush import FitTool, PRIMITIVA_OT_brush, remove_tool
from .operators.fitting.growing import PRIMITIVA_OT_grow, PrimitivaRay
from .operators.fitting.selection import PRIMITIVA_OT_fit
from .operators.handlers import HANDLERS
from .operators.inspection import INSPECT, PRIMITIVA_OT_export_csv, PRIMITIVA_OT_split_unexplained, PrimitivaInspection
from .operators.lengths import LENGTHS, PrimitivaLengths
from .operators.lod import PRIMITIVA_OT_lod, PRIMITIVA_OT_lod_preview, PRIMITIVA_OT_lod_show
from .operators.photos.editing import PRIMITIVA_OT_photo_project, PRIMITIVA_OT_photo_scale
from .operators.photos.finding import PRIMITIVA_OT_photo
from .operators.photos.settings import PHOTO_SETTINGS, PrimitivaPhoto
from .operators.presets import PRIMITIVA_OT_preset_add, PRIMITIVA_OT_preset_apply, PRIMITIVA_OT_preset_remove
from .operators.properties import SETTINGS, PrimitivaSettings
from .operators.rigging import bones, editing, spheres
from .operators.rigging.base import RIG_SETTINGS
from .operators.rigging.settings import PrimitivaRig
from .operators.runner import RUNNER
from .operators.scans import depth_pass, exporting, importing
from .operators.scenes.editing import PRIMITIVA_OT_scene_level, PRIMITIVA_OT_scene_reading
from .operators.scenes.exporting import PRIMITIVA_OT_export_scene
from .operators.scenes.finding import PRIMITIVA_OT_scene
from .operators.scenes.settings import SCENE_SETTINGS, PrimitivaScene
from .operators.scenes.training import PRIMITIVA_OT_scene_forget, PRIMITIVA_OT_scene_train
from .operators.solid import PRIMITIVA_OT_solid, PRIMITIVA_OT_solid_history
from .operators.solid_export import PRIMITIVA_OT_export_dxf, PRIMITIVA_OT_export_step
from .operators.status import WATCH
from .operators.tubes import PRIMITIVA_OT_tubes
from .panels.animated import PRIMITIVA_PT_animated
from .panels.assets import PRIMITIVA_PT_assets
from .panels.billboards import PRIMITIVA_PT_billboards
from .panels.colliders import PRIMITIVA_PT_colliders
from .panels.detect import PRIMITIVA_PT_detect, PRIMITIVA_PT_options
from .panels.fit import PRIMITIVA_PT_fit
from .panels.gizmos import PRIMITIVA_GGT_lengths
from .panels.hitboxes import PRIMITIVA_PT_hitboxes
from .panels.inspection import PRIMITIVA_PT_inspect
from .panels.legend import draw_legend
from .panels.lod import PRIMITIVA_PT_asset_export, PRIMITIVA_PT_lod
from .panels.photo import PRIMITIVA_PT_photo, PRIMITIVA_PT_photo_options
from .panels.presets import PRIMITIVA_PT_presets
from .panels.primitive import PRIMITIVA_PT_group, PRIMITIVA_PT_primitive
from .panels.primitives import PRIMITIVA_MT_relate, PRIMITIVA_PT_primitives, PRIMITIVA_UL_primitives
from .panels.rig import PRIMITIVA_PT_rig, PRIMITIVA_PT_spheres
from .panels.room_labels import draw_room_labels
from .panels.scene import PRIMITIVA_PT_scene, PRIMITIVA_PT_scene_classes, PRIMITIVA_PT_scene_options
from .panels.solid import PRIMITIVA_PT_solid
from .panels.tubes import PRIMITIVA_PT_tubes

CLASSES = (
    PrimitivaSettings,
    PrimitivaDetail,
    PrimitivaLengths,
    PrimitivaInspection,
    importing.PRIMITIVA_OT_import_scan,
    importing.PRIMITIVA_FH_scans,
    depth_pass.PRIMITIVA_OT_depth_pass,
    exporting.PRIMITIVA_OT_export_scan,
    PRIMITIVA_OT_detect,
    PRIMITIVA_OT_align,
    PrimitivaRay,
    PRIMITIVA_OT_fit,
    PRIMITIVA_OT_grow,
    PRIMITIVA_OT_brush,
    instant.PrimitivaList,
    *edits.OPERATORS,
    *instant.OPERATORS,
    *relating.OPERATORS,
    tidying.PRIMITIVA_OT_tidy,
    PRIMITIVA_OT_solid,
    PRIMITIVA_OT_solid_history,
    PRIMITIVA_OT_export_step,
    PRIMITIVA_OT_export_dxf,
    PRIMITIVA_OT_export_csv,
    PRIMITIVA_OT_split_unexplained,
    PRIMITIVA_OT_lod,
    PRIMITIVA_OT_lod_show,
    PRIMITIVA_OT_lod_preview,
    PrimitivaColliders,
    PRIMITIVA_OT_colliders,
    PRIMITIVA_OT_export_asset,
    PRIMITIVA_OT_preset_add,
    PRIMITIVA_OT_preset_apply,
    PRIMITIVA_OT_preset_remove,
    PRIMITIVA_PT_presets,
    PRIMITIVA_PT_detect,
    PRIMITIVA_PT_options,
    PRIMITIVA_PT_fit,
    PRIMITIVA_UL_primitives,
    PRIMITIVA_MT_relate,
    PRIMITIVA_PT_primitives,
    PRIMITIVA_PT_primitive,
    PRIMITIVA_GGT_lengths,
    PRIMITIVA_PT_group,
    PRIMITIVA_PT_inspect,
    PRIMITIVA_PT_solid,
    PrimitivaScene,
    PRIMITIVA_OT_scene,
    PRIMITIVA_OT_scene_reading,
    PRIMITIVA_OT_scene_level,
    PRIMITIVA_OT_scene_train,
    PRIMITIVA_OT_scene_forget,
    PRIMITIVA_OT_export_scene,
    PRIMITIVA_PT_scene,
    PRIMITIVA_PT_scene_options,
    PRIMITIVA_PT_scene_classes,
    PrimitivaPhoto,
    PRIMITIVA_OT_photo,
    PRIMITIVA_OT_photo_scale,
    PRIMITIVA_OT_photo_project,
    PRIMITIVA_PT_photo,
    PRIMITIVA_PT_photo_options,
    PRIMITIVA_PT_assets,
    PRIMITIVA_PT_lod,
    PrimitivaBillboards,
    PRIMITIVA_OT_billboards,
    PRIMITIVA_OT_rebake,
    PRIMITIVA_PT_billboards,
    PRIMITIVA_PT_colliders,
    PRIMITIVA_PT_hitboxes,
    PRIMITIVA_PT_asset_export,
    PrimitivaRig,
    *bones.OPERATORS,
    *spheres.OPERATORS,
    *editing.OPERATORS,
    PRIMITIVA_PT_rig,
    PRIMITIVA_PT_spheres,
    PRIMITIVA_OT_animated_spheres,
    PRIMITIVA_PT_animated,
    PRIMITIVA_OT_tubes,
    PRIMITIVA_PT_tubes,
)
_SCENE_PROPERTIES = {
    SETTINGS: PrimitivaSettings,
    BILLBOARD_SETTINGS: PrimitivaBillboards,
    COLLIDER_SETTINGS: PrimitivaColliders,
    RIG_SETTINGS: PrimitivaRig,
    SCENE_SETTINGS: PrimitivaScene,
    PHOTO_SETTINGS: PrimitivaPhoto,
    DETAIL: PrimitivaDetail,
    LENGTHS: PrimitivaLengths,
    INSPECT: PrimitivaInspection,
    instant.LIST: instant.PrimitivaList,
}
_MENU_ITEMS = (
    ("TOPBAR_MT_file_import", importing.draw_import),
    ("TOPBAR_MT_file_export", exporting.draw_export),
    ("TOPBAR_MT_render", depth_pass.draw_depth_pass),
)
_FOLDERS = {"PRIMITIVA_CACHE": "kernels", "PRIMITIVA_PRESETS": "presets"}  # by the variable that names each

_reversals = ExitStack()  # each step of `register` leaves its own reversal here


def register() -> None:
    """Add the operators, the sidebar tab and the command. If a step fails, the earlier ones are undone."""
    unregister()
    with ExitStack() as stack:
        for cls in CLASSES:
            bpy.utils.register_class(cls)
            stack.callback(bpy.utils.unregister_class, cls)
        for name, group in _SCENE_PROPERTIES.items():
            setattr(bpy.types.Scene, name, bpy.props.PointerProperty(type=group))
            stack.callback(delattr, bpy.types.Scene, name)
        for menu, draw in _MENU_ITEMS:
            getattr(bpy.types, menu).append(draw)
            stack.callback(getattr(bpy.types, menu).remove, draw)
        bpy.utils.register_tool(FitTool, separator=True)
        stack.callback(remove_tool)
        editing.add_shortcuts(stack)
        for event, handler in HANDLERS:
            getattr(bpy.app.handlers, event).append(handler)
            stack.callback(_remove_handler, getattr(bpy.app.handlers, event), handler)
        for overlay in (draw_room_labels, draw_legend):
            handle = bpy.types.SpaceView3D.draw_handler_add(overlay, (), "WINDOW", "POST_PIXEL")
            stack.callback(bpy.types.SpaceView3D.draw_handler_remove, handle, "WINDOW")
        if bpy.app.binary_path:
            stack.callback(bpy.utils.unregister_cli_command, bpy.utils.register_cli_command("primitiva", _command))
        else:  # the `bpy` module has no command line, and hangs at exit while a handler refers to it
            atexit.register(unregister)
            stack.callback(atexit.unregister, unregister)
        _default_folders(stack)
        stack.callback(RUNNER.forget)
        stack.callback(RUNNER.stop)
        stack.callback(WATCH.stop)
        stack.callback(redo.forget)
        stack.callback(SCANS.clear)
        stack.callback(tidying.forget)
        _reversals.push(stack.pop_all())


def unregister() -> None:
    """Remove all that `register` added, and end the worker process."""
    _reversals.close()


def _remove_handler(handlers: list[object], handler: object) -> None:
    if handler in handlers:  # scripts often clear the whole list
        handlers.remove(handler)


def _command(argv: Sequence[str]) -> int:
    from . import cli

    return cli.main(argv)


def _default_folders(stack: ExitStack) -> None:
    """An extension may write only in its own folder, which Blender removes along with it."""
    for variable, name in _FOLDERS.items():
        if __package__.startswith("bl_ext.") and not os.environ.get(variable):
            os.environ[variable] = str(Path(bpy.utils.extension_path_user(__package__), name))
            stack.callback(os.environ.pop, variable, None)
