"""Setting up 3D views so that a result can be seen."""

import math
from collections.abc import Iterable, Iterator
from typing import Any

from bpy.types import Object, Screen, SpaceView3D
from mathutils import Vector

from . import records
from .inputs import our_modifier

_FLATTENED = "primitiva_flattened"


def views(screens: Iterable[Screen]) -> Iterator[SpaceView3D]:
    spaces = (area.spaces.active for screen in screens for area in screen.areas)
    return (space for space in spaces if isinstance(space, SpaceView3D))


def show_colors(root: Object, screens: Iterable[Screen]) -> None:
    """Colour the solid views by primitive, and hide a source that would cover its coloured copy."""
    source, copy = records.value(root, "source"), records.value(root, "copy")
    if source and copy:
        source.hide_set(True)
    has_dots = bool(copy and our_modifier(copy))
    for view in views(screens):
        # Dots have materials. A mesh has a colour attribute, and in that mode primitives show their object colour.
        view.shading.color_type = "MATERIAL" if has_dots else "VERTEX"
        view.shading.show_object_outline &= not has_dots  # it would draw a black ring round each
        _show(root, view)


def show_scans(scans: list[Object], screens: Iterable[Screen], frame: bool) -> None:
    """Show their own colours, and if asked bring all of them into view."""
    has_dots = any(map(our_modifier, scans))
    corners = [obj.matrix_world @ Vector(corner) for obj in scans for corner in _bounds(obj)]
    low, high = (Vector([end(axis) for axis in zip(*corners, strict=True)]) for end in (min, max))
    size = (high - low).length
    for view in views(screens):
        if has_dots or any(obj.data.color_attributes for obj in scans):
            view.shading.color_type = "MATERIAL" if has_dots else "VERTEX"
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
    for view in views(screens):
        view.shading.color_type = "MATERIAL"
        _show(root, view)


def show_textures(screens: Iterable[Screen]) -> None:
    """The solid view cuts by alpha only in this mode."""
    for view in views(screens):
        view.shading.color_type = "TEXTURE"


def show_photo(root: Object, screens: Iterable[Screen]) -> None:
    """Look through the scene's camera. The solid view has the baked texture, and the material preview the live one."""
    for view in views(screens):
        view.shading.color_type, view.region_3d.view_perspective = "TEXTURE", "CAMERA"
        _show(root, view)


def light_flatly(screens: Iterable[Screen], is_flat: bool) -> None:
    """Shading would keep dots from the colours of a legend. Only a screen that was changed is changed back."""
    lights: Any = ("STUDIO", "FLAT") if is_flat else ("FLAT", "STUDIO")
    before, after = lights
    for screen in (screen for screen in screens if bool(screen.get(_FLATTENED)) != is_flat):
        changed = [view.shading for view in views([screen]) if view.shading.light == before]
        for shading in changed:
            shading.light = after
        if not screen.pop(_FLATTENED, False) and changed:
            screen[_FLATTENED] = True


def _show(root: Object, view: SpaceView3D) -> None:
    view.overlay.show_relationship_lines = False  # one would run from each object to the root
    if view.local_view:
        for obj in (root, *root.children_recursive):
            obj.local_view_set(view, True)
