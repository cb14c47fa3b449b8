"""The Photo panel's options, and its switch, which holds nothing itself but changes the active photograph."""

from typing import Any

import bpy
from bpy.props import BoolProperty, PointerProperty, StringProperty
from bpy.types import Context, Image, Object, PropertyGroup, UILayout

from ...blender.photos import roots
from ...options import PHOTO, Option
from ..job_operator import active_object
from ..properties import with_options

PHOTO_SETTINGS = "primitiva_photo"  # the name of the scene's property
OF_COMMAND = tuple(option for option in PHOTO if option.name != "length")  # that one is set afterwards, on an edge
NORMAL_MAP = Option("normal_map", bool, False, "Also add the normal map and its confidence as images")
OPTIONS = (*OF_COMMAND, NORMAL_MAP)


def active_photo(context: Context) -> Object | None:
    """The root of the photograph that the active object is part of, or else the scene's camera."""
    return roots.root_of(active_object(context)) or roots.root_of(context.scene.camera)


def chosen_image(context: Context) -> Image | None:
    """The panel's, or else the active object's."""
    return photo_settings(context).image or roots.image_of(active_object(context))


def model_property(*flags: Any) -> Any:
    (option,) = (one for one in PHOTO if one.name == "model")
    options = {"PATH_SUPPORTS_BLEND_RELATIVE", *flags}
    return StringProperty(name="Model", description=option.help, subtype="FILE_PATH", options=options)


def _live_socket() -> Any:
    root = active_photo(bpy.context)
    node = root and roots.node_of(root, roots.LIVE)
    return node and node.outputs[0]


def _is_live(_: Any) -> bool:
    return bool((socket := _live_socket()) and socket.default_value)


def _set_live(_: Any, value: bool) -> None:
    if socket := _live_socket():
        socket.default_value = value


@with_options(OPTIONS)
class PrimitivaPhoto(PropertyGroup):
    model: model_property()  # type: ignore[valid-type]
    image: PointerProperty(  # type: ignore[valid-type]
        type=Image, name="Image", description="Use this image, and not that of the active object"
    )
    live: BoolProperty(  # type: ignore[valid-type]
        name="Live Projection",
        description="Keep the photograph in place while you fit objects to it. Turn this off to move them with their"
        " textures",
        options=set(),
        get=_is_live,
        set=_set_live,
    )


def photo_settings(context: Context) -> Any:
    return getattr(context.scene, PHOTO_SETTINGS)


def draw_options(layout: UILayout, holder: Any, with_model: bool = True) -> None:
    layout.use_property_split, layout.use_property_decorate = True, False
    for name in ("camera_height", "room_height", "focal", "normal_map", "variant", *["model"] * with_model):
        layout.prop(holder, name)
