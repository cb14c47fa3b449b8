"""The Geometry from Photo operator."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

import bpy
from bpy.props import BoolProperty, StringProperty
from bpy.types import Context, Event

from ...blender import viewport
from ...blender.units import scene_units
from ...errors import PrimitivaError
from ...files import name_of
from ...progress import Steps
from ..guarded import Status
from ..properties import option_values, with_options
from ..runner import RUNNER
from ..stepping import SteppedOperator
from .settings import OF_COMMAND, OPTIONS, chosen_image, draw_options, model_property, photo_settings

if TYPE_CHECKING:
    from ...jobs.job import Job

_HIDDEN: set[Any] = {"HIDDEN", "SKIP_SAVE"}
_RELATIVE = {"PATH_SUPPORTS_BLEND_RELATIVE"}


@with_options(OPTIONS, {"SKIP_SAVE"})
class PRIMITIVA_OT_photo(SteppedOperator):
    """Build a matched camera, the room's planes and the boxes on its floor from one photograph"""

    bl_idname = "primitiva.photo"
    bl_label = "Geometry from Photo"
    bl_options = {"UNDO"}

    model: model_property("SKIP_SAVE")  # type: ignore[valid-type]
    filepath: StringProperty(subtype="FILE_PATH", options=_HIDDEN | _RELATIVE)  # type: ignore[valid-type]
    filter_image: BoolProperty(default=True, options={"HIDDEN"})  # type: ignore[valid-type]
    filter_folder: BoolProperty(default=True, options={"HIDDEN"})  # type: ignore[valid-type]
    browse: BoolProperty(  # type: ignore[valid-type]
        description="Ask for a file, even if the active object has an image", options=_HIDDEN
    )
    image: StringProperty(  # type: ignore[valid-type]
        name="Image", description="Use the image of this name, and not that of the active object", options=_HIDDEN
    )

    @classmethod
    def obstacle(cls, context: Context) -> str | None:
        return super().obstacle(context) or (None if context.mode == "OBJECT" else "Switch to Object Mode")

    def invoke(self, context: Context, event: Event) -> Status:
        for option in OPTIONS:
            if not self.properties.is_property_set(option.name):
                setattr(self, option.name, getattr(photo_settings(context), option.name))
        if self.browse or not (self.filepath or self.image or chosen_image(context)):
            context.window_manager.fileselect_add(self)
            return {"RUNNING_MODAL"}
        return self.start(context)

    def execute(self, context: Context) -> Status:
        return self.start(context) if self.options.is_invoke else super().execute(context)

    def draw(self, context: Context) -> None:
        draw_options(self.layout, self, with_model=False)  # one file browser cannot open another

    def steps(self, context: Context, live: bool) -> Steps[None]:
        from ...blender.photos.building import building_photo, contents

        name, source = self._source(context)
        (found,) = yield from RUNNER.results([self._job(context, source)], in_worker=live)
        if found.doubt:
            raise PrimitivaError(f"Cannot use {name}, which has {found.doubt}")
        while context.mode != "OBJECT":
            yield "Switch to Object Mode to get the result"
        root = yield from building_photo(found, name, self.normal_map)
        if not bpy.app.background:
            viewport.show_photo(root, (window.screen for window in context.window_manager.windows))
        self.report({"INFO"}, f"Found {contents(found)}")
        for warning in found.warnings:
            self.report({"WARNING"}, warning)

    def _source(self, context: Context) -> tuple[str, Any]:
        """A name, and a file or what an image holds."""
        from ...blender.photos.images import photograph_of
        from ...blender.photos.roots import name_for

        if self.filepath and self.image:
            raise PrimitivaError("Give either a file or an image, not both")
        if self.filepath:
            path = Path(bpy.path.abspath(self.filepath)).absolute()
            return name_of(path), str(path)
        if self.image and self.image not in bpy.data.images:
            raise PrimitivaError(f"There is no image named {self.image}")
        if not (image := bpy.data.images[self.image] if self.image else chosen_image(context)):
            raise PrimitivaError("Choose a file or an image, or select an object that shows one")
        return name_for(image), photograph_of(image)[:2]

    def _job(self, context: Context, source: Any) -> "Job":
        from ...blender.scans.sites import stamp
        from ...jobs.job import Job

        options, metres = option_values(self, OF_COMMAND), scene_units(context.scene) or 1.0
        options |= {name: options[name] * metres for name in ("camera_height", "room_height") if options[name]}
        options["model"] = options["model"] and bpy.path.abspath(options["model"])
        stamps = [stamp(path) for path in (source, options["model"]) if isinstance(path, str)]
        return Job("operators.photos.work", "photo", {"source": source, "options": options, "stamps": stamps})
