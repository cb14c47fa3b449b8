"""Showing one level at a time, by choice or by the camera's distance. Needs no numpy, so that panels can use it.

The preview is made of simple-expression drivers, which run without the extension and with scripts turned off.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import bpy
from bpy.types import Object, Scene

from .. import records
from . import choosing

DISTANCE = "switch_distance"  # a custom property of a level, or of billboards' root: from how far on it is shown
_CAMERA = "camera_distance"  # a custom property of the root
_VISIBILITIES = ("hide_viewport", "hide_render")


def set_distance(obj: Any, distance: float) -> None:
    obj[DISTANCE] = distance
    obj.id_properties_ui(DISTANCE).update(min=0.0, subtype="DISTANCE", description="Show this from here on")


def levels_of(root: Object) -> list[Object]:
    """The nearest first. A copy that the user has made of a level is one too."""
    levels = [obj for obj in choosing.parts_of(root) if obj.type == "MESH" and obj.get(DISTANCE) is not None]
    return sorted(levels, key=lambda level: level[DISTANCE])


def is_previewing(root: Object) -> bool:
    return root.get(_CAMERA) is not None


def show_only(root: Object, shown: list[Object], scene: Scene) -> None:
    """Among the asset and its levels, in the viewport."""
    members = [obj for obj in choosing.members_of(root, scene) if choosing.may_have_faces(obj)]
    for obj in (*members, *levels_of(root)):
        if obj.name in bpy.context.view_layer.objects:
            obj.hide_set(obj not in shown)
    records.update(root, hid_source=not set(members) <= set(shown))


def start_preview(root: Object, scene: Scene) -> None:
    """Let the scene's camera choose the level, in the viewport and in renders. The asset itself is hidden from both."""
    stop_preview(root, scene)
    levels = levels_of(root)
    show_only(root, levels, scene)
    rendered = [obj for obj in choosing.members_of(root, scene) if not obj.hide_render]
    for obj in rendered:
        obj.hide_render = True
    records.update(root, unrendered={str(place): obj for place, obj in enumerate(rendered)})
    _follow_camera(root)
    stages = [(level, [level]) for level in levels]
    billboards = choosing.products_of([root.parent], scene).get("billboards")
    if billboards and billboards.get(DISTANCE) is not None:
        stages.append((billboards, choosing.parts_of(billboards)))
    for place, (_, objects) in enumerate(stages):
        limits = {"near": stages[place][0]} if place else {}
        limits |= {"far": stages[place + 1][0]} if place + 1 < len(stages) else {}
        for obj in objects:
            _hide_outside(obj, root, limits)


def stop_preview(root: Object, scene: Scene) -> None:
    if not is_previewing(root):
        return
    for obj in scene.objects:
        for curve in list(obj.animation_data.drivers if obj.animation_data else ()):
            variable: Any = curve.driver.variables.get(_CAMERA)
            if variable and variable.targets[0].id == root:
                path = curve.data_path
                obj.animation_data.drivers.remove(curve)
                setattr(obj, path, False)
    root.driver_remove(f'["{_CAMERA}"]')
    del root[_CAMERA]
    for obj in filter(None, (records.value(root, "unrendered") or {}).values()):
        obj.hide_render = False
    records.update(root, unrendered=None)


@contextmanager
def preview_renewed(members: list[Object], scene: Scene) -> Iterator[None]:
    """Let an asset's preview, if it has one, carry on with the products that it has after the block."""
    roots = [obj for obj in scene.objects if choosing.is_root(obj) and obj.parent in members and is_previewing(obj)]
    for root in roots:
        stop_preview(root, scene)
    yield
    if roots and (root := choosing.products_of(members, scene).get("lod")):
        start_preview(root, scene)


def _follow_camera(root: Object) -> None:
    """Whichever camera is the scene's. Without one, it stands at the world's origin."""
    root[_CAMERA] = 0.0
    driver = _new_driver(root, f'["{_CAMERA}"]', f"sqrt({' + '.join(f'pow({a} - camera_{a}, 2)' for a in 'xyz')})")
    for index, axis in enumerate("xyz"):
        own = _target(driver, axis, "TRANSFORMS")
        own.id, own.transform_type = root, f"LOC_{axis.upper()}"
        camera = _target(driver, f"camera_{axis}", "CONTEXT_PROP")
        camera.context_property, camera.data_path = "ACTIVE_SCENE", f"camera.matrix_world[3][{index}]"
        camera.use_fallback_value = True


def _hide_outside(obj: Object, root: Object, limits: dict[str, Object]) -> None:
    tests = {"near": f"{_CAMERA} < near", "far": f"{_CAMERA} >= far"}
    for path in _VISIBILITIES if limits else ():
        driver = _new_driver(obj, path, " or ".join(tests[name] for name in limits))
        for name, holder in {_CAMERA: root, **limits}.items():
            target = _target(driver, name, "SINGLE_PROP")
            target.id, target.data_path = holder, f'["{_CAMERA if holder == root else DISTANCE}"]'


def _new_driver(obj: Object, path: str, expression: str) -> Any:
    obj.driver_remove(path)
    curve: Any = obj.driver_add(path)
    curve.keyframe_points.clear()
    curve.driver.expression = expression
    return curve.driver


def _target(driver: Any, name: str, kind: str) -> Any:
    variable = driver.variables.new()
    variable.name, variable.type = name, kind
    return variable.targets[0]
