"""The Scene panel's options, and its switches, which hold nothing themselves but change the active scene."""

from collections.abc import Callable
from typing import Any

import bpy
from bpy.props import BoolProperty, StringProperty
from bpy.types import Context, Object, PropertyGroup

from ...blender import records
from ...blender.scenes import roots
from ...options import SCENE, SOURCE, Option
from ..job_operator import active_object, active_source
from ..properties import with_options

SCENE_SETTINGS = "primitiva_scene"  # the name of the scene's property
OF_COMMAND = (*SCENE, *(option for option in SOURCE if option.name in ("up", "units")))
UP_OBJECT = Option("up_object", str, None, "Take exactly the Z axis of this object for up")
OPTIONS = (*OF_COMMAND, UP_OBJECT)


def active_scene(context: Context) -> Object | None:
    """The root of the scene that the active object is part of, or else of the one that was found in it."""
    if root := roots.root_of(active_object(context)):
        return root
    source = active_source(context)
    return source and roots.scene_of(source, context.scene)


def path_property(name: str, subtype: Any, *flags: Any) -> Any:
    """An option's text, with a button that opens the file browser."""
    (option,) = (one for one in SCENE if one.name == name)
    options = {"PATH_SUPPORTS_BLEND_RELATIVE", *flags}
    return StringProperty(name=name.title(), description=option.help, subtype=subtype, options=options)


def _switch(name: str, description: str, is_on: Callable[[Object], Any], turn: Callable[[Object, bool], None]) -> Any:
    def get(_: Any) -> bool:
        return bool((root := active_scene(bpy.context)) and is_on(root))

    def set_(_: Any, value: bool) -> None:
        if root := active_scene(bpy.context):
            turn(root, value)

    return BoolProperty(name=name, description=description, options=set(), get=get, set=set_)


def _recorded(name: str) -> Callable[[Object], Any]:
    return lambda root: records.value(root, name)


def _show_boxes(root: Object, value: bool) -> None:
    from ...blender.scenes.showing import show_boxes

    show_boxes(root, value)


def _show_ceilings(root: Object, value: bool) -> None:
    from ...blender.scenes.showing import show_ceilings

    show_ceilings(root, value)


def _show_graph(root: Object, value: bool) -> None:
    from ...blender.scenes.graph import show_graph

    show_graph(root, value)


def _show_dimensions(root: Object, value: bool) -> None:
    records.update(root, dimensions=value)
    root.update_tag()


def _shows_scan(root: Object) -> bool:
    return bool((source := roots.source_of(root, bpy.context.scene)) and source.visible_get())


def _show_scan(root: Object, value: bool) -> None:
    if (source := roots.source_of(root, bpy.context.scene)) and source.name in bpy.context.view_layer.objects:
        source.hide_set(not value)


@with_options(OPTIONS)
class PrimitivaScene(PropertyGroup):
    library: path_property("library", "DIR_PATH")  # type: ignore[valid-type]
    features: path_property("features", "FILE_PATH")  # type: ignore[valid-type]
    show_scan: _switch(  # type: ignore[valid-type]
        "Scan", "Show the scan that this was found in", _shows_scan, _show_scan
    )
    show_boxes: _switch(  # type: ignore[valid-type]
        "Boxes", "Show objects as oriented boxes, and not as the library's meshes", _recorded("boxes"), _show_boxes
    )
    show_ceilings: _switch(  # type: ignore[valid-type]
        "Ceilings", "Show and render the ceilings as solids", _recorded("ceilings"), _show_ceilings
    )
    show_dimensions: _switch(  # type: ignore[valid-type]
        "Dimensions", "Show each room's area and the lengths of its sides", _recorded("dimensions"), _show_dimensions
    )
    show_graph: _switch(  # type: ignore[valid-type]
        "Structure Graph", "Show the segments, which of them touch, and what rests on what", roots.graph_of, _show_graph
    )


def scene_settings(context: Context) -> Any:
    return getattr(context.scene, SCENE_SETTINGS)
