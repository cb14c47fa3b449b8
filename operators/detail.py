"""The Detail slider and its count. They hold nothing themselves, but read and change the active result."""

import math
from typing import Any

import bpy
from bpy.props import FloatProperty, IntProperty
from bpy.types import Context, Object, PropertyGroup

from ..blender import records
from .job_operator import active_object, active_source

DETAIL = "primitiva_detail"  # the name of the scene's property


def active_result(context: Context) -> Object | None:
    """The root of the result that the active object is part of, or else of the one that was found in it."""
    root, source = records.root_of(active_object(context)), active_source(context)
    if root and records.is_current(root, "root") and root != records.root_of(source):
        return root
    return source and (records.result_of(source, context.scene) or records.root_of(source))


def _counts() -> tuple[int, int]:
    """How many primitives the active result shows, and the most that it can."""
    root = active_result(bpy.context)
    return (records.value(root, "count"), records.value(root, "leaves") or 0) if root else (0, 0)


def _get_count(_: Any) -> int:
    return _counts()[0]


def _set_count(_: Any, count: int) -> None:
    shown, most = _counts()
    if most and min(count, most) != shown and bpy.context.mode == "OBJECT":
        from ..blender.detail import show_level

        show_level(active_result(bpy.context), count)


def _get_share(_: Any) -> float:
    shown, most = _counts()
    return math.log(shown, most) if most else 1.0


def _set_share(holder: Any, share: float) -> None:
    """Each step multiplies the count, since one primitive more matters most among few."""
    _set_count(holder, round(_counts()[1] ** share))


class PrimitivaDetail(PropertyGroup):
    """The level of the active result."""

    share: FloatProperty(  # type: ignore[valid-type]
        name="Detail",
        description="Go from one primitive to all that were found, without detecting again",
        subtype="FACTOR",
        min=0,
        max=1,
        options=set(),
        get=_get_share,
        set=_set_share,
    )
    count: IntProperty(  # type: ignore[valid-type]
        name="Primitives",
        description="Merge the primitives that were found into this many, without detecting again",
        min=1,
        options=set(),
        get=_get_count,
        set=_set_count,
    )
