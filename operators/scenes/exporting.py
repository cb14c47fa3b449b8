"""Writing the active scene as a floor plan, as IFC or as JSON."""

from pathlib import Path

import bpy
from bpy.props import EnumProperty, StringProperty
from bpy.types import Context, Event
from bpy_extras.io_utils import ExportHelper

from ...blender.scenes import roots
from ...errors import PrimitivaError
from ...progress import Steps
from ..guarded import Status
from ..runner import RUNNER
from ..stepping import SteppedOperator
from .editing import NO_SCENE
from .settings import active_scene

FORMATS = {
    "SVG": "Draw the floor plan, to print or to publish",
    "DXF": "Draw the floor plan for CAD, in site coordinates",
    "IFC": "Write the storeys, spaces, walls, openings and furniture for BIM, in site coordinates",
    "JSON": "Write the result format, in the scan's coordinates",
}


class PRIMITIVA_OT_export_scene(ExportHelper, SteppedOperator):
    """Write the scene, with its edits, as a floor plan, as IFC or as JSON"""

    bl_idname = "primitiva.export_scene"
    bl_label = "Export Scene"

    filter_glob: StringProperty(default="*.svg;*.dxf;*.ifc;*.json", options={"HIDDEN"})  # type: ignore[valid-type]
    format: EnumProperty(  # type: ignore[valid-type]
        name="Format",
        description="Write this format, unless the file's suffix names another",
        items=[(name, name, description) for name, description in FORMATS.items()],
    )

    @property
    def filename_ext(self) -> str:
        return f".{self.format.lower()}"

    @classmethod
    def description(cls, context: Context, properties: "PRIMITIVA_OT_export_scene") -> str:  # type: ignore[override]
        return FORMATS[properties.format]

    @classmethod
    def obstacle(cls, context: Context) -> str | None:
        return super().obstacle(context) or (None if active_scene(context) else NO_SCENE)

    def invoke(self, context: Context, event: Event) -> Status:  # type: ignore[override]
        from ...formats.scenes import require_ifcopenshell

        try:
            if self.format == "IFC":
                require_ifcopenshell()
        except PrimitivaError as error:
            return self._refuse(error)
        name = self.properties.filepath or bpy.path.clean_name(roots.label_of(active_scene(context)))
        self.properties.filepath = str(Path(name).with_suffix(self.filename_ext))
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}

    def execute(self, context: Context) -> Status:
        return self.start(context) if self.options.is_invoke else SteppedOperator.execute(self, context)

    def steps(self, context: Context, live: bool) -> Steps[None]:
        from ...blender.scenes.reading import read_scene
        from ...jobs.job import Job

        path, root = bpy.path.abspath(self.properties.filepath), active_scene(context)
        if not Path(path).suffix:
            path += self.filename_ext
        context.view_layer.update()
        arguments = {"scene": read_scene(root), "path": path, "name": roots.label_of(root)}
        yield from RUNNER.result(Job("operators.scenes.work", "write_scene", arguments), in_worker=live)
        self.report({"INFO"}, f"Wrote {path}")
