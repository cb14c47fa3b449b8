"""The Find Scene operator."""

from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Any

import bpy
from bpy.props import BoolProperty
from bpy.types import Context, Object, UILayout

from ...blender import viewport
from ...errors import PrimitivaError
from ...progress import Steps
from ..job_operator import JobOperator
from ..properties import option_values, with_options
from .settings import OF_COMMAND, OPTIONS, path_property, scene_settings

if TYPE_CHECKING:
    from ...detectors.structure.result import Scene
    from ...jobs.job import Job

_FILES = ("library", "features")


@with_options(OPTIONS, {"SKIP_SAVE"})
class PRIMITIVA_OT_scene(JobOperator):
    """Find the storeys, rooms, walls, doors, windows and furniture in the active mesh or point cloud"""

    bl_idname = "primitiva.scene"
    bl_label = "Find Scene"
    declared = OPTIONS

    library: path_property("library", "DIR_PATH", "SKIP_SAVE")  # type: ignore[valid-type]
    features: path_property("features", "FILE_PATH", "SKIP_SAVE")  # type: ignore[valid-type]
    boxes: BoolProperty(  # type: ignore[valid-type]
        name="Boxes",
        description="Show objects as oriented boxes, and not as the library's meshes",
        options={"SKIP_SAVE"},
    )

    @classmethod
    def settings(cls, context: Context) -> Any:
        return scene_settings(context)

    def job_for(self, source: Object) -> "Job":
        from ...blender.capture import capture_scans
        from ...blender.scans.sites import in_site_units
        from ...blender.scenes.examples import trained_library
        from ...blender.scenes.levelling import in_capture
        from ...jobs.job import Job

        options = in_site_units(source, option_values(self, OF_COMMAND), OF_COMMAND)
        options |= {name: bpy.path.abspath(options[name]) for name in _FILES if options[name]}
        options |= in_capture(source, options["up"], self._exact_up() or options["up_direction"])
        arguments = {"capture": capture_scans([source]), "examples": trained_library(), "options": options}
        stamps = [_stamps(Path(options[name])) for name in _FILES if options[name]]
        return Job("operators.scenes.work", "scene", arguments | {"stamps": stamps})

    def _exact_up(self) -> tuple[float, ...] | None:
        if not self.up_object:
            return None
        if self.up_object not in bpy.data.objects:
            raise PrimitivaError(f"There is no object named {self.up_object} to take the up direction from")
        return bpy.data.objects[self.up_object].matrix_world.col[2].xyz[:]

    def build(self, context: Context, source: Object, job: "Job", result: "Scene") -> Steps[None]:
        from ...blender import records
        from ...blender.scans.sites import is_moved
        from ...blender.scenes.building import building_scene, contents

        if result.groups:
            scan = (records.site(source) or {}).get("stamp") or ()  # its file must not be overwritten by an export
            found = replace(result, inputs=[*result.inputs, *scan[:1]])
            root = yield from building_scene(found, source.name, source, self.boxes)
            context.view_layer.objects.active = source
            if not bpy.app.background:
                source.hide_set(True)  # its ceiling would hide the rooms
                viewport.show_materials(root, (window.screen for window in context.window_manager.windows))
        self.report({"INFO"}, f"Found {contents(result) or 'no rooms or objects'}")
        if is_moved(source) and result.crs:
            self.report({"WARNING"}, f"{source.name} has been moved since its import, and so have its site coordinates")
        for warning in result.warnings:
            self.report({"WARNING"}, warning)

    def draw(self, context: Context) -> None:
        draw_options(self.layout, self, context)
        self.layout.prop(self, "boxes")


def draw_options(layout: UILayout, holder: Any, context: Context) -> None:
    layout.use_property_split, layout.use_property_decorate = True, False
    layout.prop(holder, "up")
    layout.prop_search(holder, "up_object", context.scene, "objects", text="Up of Object")
    for name in ("units", "tolerance", *_FILES):
        layout.prop(holder, name)


def _stamps(path: Path) -> list[Any]:
    from ...blender.scans.sites import stamp
    from ...formats.library import MAX_FILES

    return [stamp(str(one)) for one in sorted([path, *islice(path.rglob("*"), MAX_FILES)])]
