"""Setting up 3D views so that a result can be seen."""

import math
from collections.abc import Iterable, Iterator
from typing import Any

from bpy.types import Object, Screen, SpaceView3D
from mathutils import Vector

from . import records
from .inputs import our_modifier

_FLATTENED, _CULLED = "primitiva_flattened", "primitiva_culled"


def views(screens: Iterable[Screen]) -> Iterator[SpaceView3D]:
    spaces = (area.spaces.active for screen in screens for area in screen.areas)
    return (space for space in spaces if isinstance(space, SpaceView3D))


def show_colors(root: Object, screens: Iterable[Screen]) -> None:
    """Colour the solid views by primitive, and hide a source that would cover its coloured copy."""
    source, copy = records.value(root, "source"), records.value(root, "copy")
    if source and copy:
        source.hide_set(True)
    has_dots = bool(copy and our_modifier(copy))
    # Dots have materials. A mesh has a colour attribute, and in that mode primitives show their object colour.
    for view in _colored(screens, "MATERIAL" if has_dots else "VERTEX"):
        view.shading.show_object_outline &= not has_dots  # it would draw a black ring round each
        _show(root, view)


def show_scans(scans: list[Object], screens: Iterable[Screen], frame: bool) -> None:
    """Show their own colours, and if asked bring all of them into view."""
    has_dots = any(map(our_modifier, scans))
    corners = [obj.matrix_world @ Vector(corner) for obj in scans for corner in _bounds(obj)]
    low, high = (Vector([end(axis) for axis in zip(*corners, strict=True)]) for end in (min, max))
    size = (high - low).length
    has_colors = any(obj.data.color_attributes for obj in scans)
    for view in _colored(screens, "MATERIAL" if has_dots else "VERTEX" if has_colors else None):
        view.shading.show_object_outline &= not has_dots
        for obj in scans if view.local_view else ():
            obj.local_view_set(view, True)
        if frame and 0 < size < math.inf:
            view.region_3d.view_location, view.region_3d.view_distance = (low + high) / 2, size
            if not 100 * view.clip_start < size < view.clip_end / 5:
                view.clip_start, view.clip_end = size / 2000, size * 50


def _bounds(obj: Object) -> list[list[float]]:
    """Those of the mesh itself: Blender's leave out the dots, which are instances."""
    from .arrays import positions

    points = positions(obj.data)
    return [points.min(axis=0).tolist(), points.max(axis=0).tolist()]


def show_materials(root: Object, screens: Iterable[Screen]) -> None:
    for view in _colored(screens, "MATERIAL"):
        _show(root, view)


def show_textures(screens: Iterable[Screen]) -> None:
    """The solid view cuts by alpha only in this mode."""
    _colored(screens, "TEXTURE")


def show_photo(root: Object, screens: Iterable[Screen]) -> None:
    """Look through the scene's camera. The solid view has the baked texture, and the material preview the live one."""
    for view in _colored(screens, "TEXTURE", is_culled=True):
        view.region_3d.view_perspective = "CAMERA"
        _show(root, view)


def light_flatly(screens: Iterable[Screen], is_flat: bool) -> None:
    """Shading would keep dots from the colours of a legend."""
    for screen in screens:
        _switch(screen, _FLATTENED, "light", ("STUDIO", "FLAT"), is_flat)


def _colored(screens: Iterable[Screen], color_type: Any, *, is_culled: bool = False) -> list[SpaceView3D]:
    """The solid view ignores a material's culling, without which a photograph's walls would hide its room."""
    colored: list[SpaceView3D] = []
    for screen in screens:
        _switch(screen, _CULLED, "show_backface_culling", (False, True), is_culled)
        colored += views([screen])
    for view in colored:
        view.shading.color_type = color_type or view.shading.color_type
    return colored


def _switch(screen: Screen, mark: str, setting: str, values: tuple[Any, Any], is_on: bool) -> None:
    """Only a screen that was changed is changed back."""
    if bool(screen.get(mark)) == is_on:
        return
    changed = [view.shading for view in views([screen]) if getattr(view.shading, setting) == values[not is_on]]
    for shading in changed:
        setattr(shading, setting, values[is_on])
    if not screen.pop(mark, False) and changed:
        screen[mark] = True


def _show(root: Object, view: SpaceView3D) -> None:
    view.overlay.show_relationship_lines = False  # one would run from each object to the root
    if view.local_view:
        for obj in (root, *root.children_recursive):
            obj.local_view_set(view, True)
