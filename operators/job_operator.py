"""What every operator with long work shares: it reads the active object, runs a job, and builds from the result."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, ClassVar

import bpy
from bpy.props import IntProperty
from bpy.types import Context, Event, Object, Operator

from ..blender import records
from ..blender.solids import roots
from ..errors import PrimitivaError
from ..options import Option
from .properties import settings_of
from .runner import RUNNER
from .status import show_progress, start_watching, stop_watching

if TYPE_CHECKING:
    from ..jobs.job import Job

Status = set[Any]


def active_object(context: Context) -> Object | None:
    """The active object, even if it is hidden, as a scan is while its coloured copy is shown."""
    return context.active_object or context.view_layer.objects.active


def active_source(context: Context) -> Object | None:
    obj = active_object(context)
    return obj and (roots.source_of(obj, context.scene) or records.source_of(obj, context.scene))


def obstacle(context: Context) -> str | None:
    """Why no job can start now."""
    source = active_source(context)
    if RUNNER.job:
        return "Primitiva is working; press Esc to cancel"
    if source is None or (source.type not in ("MESH", "POINTCLOUD") and not source.is_instancer):
        return "Select a mesh or a point cloud"
    if context.mode != "OBJECT":
        return "Switch to Object Mode"
    return f"{source.name} is disabled in viewports" if source.hide_viewport else None


class JobOperator(Operator):
    """From a script the job runs in place. From the window it runs in the worker, and the window stays live."""

    bl_options = {"REGISTER", "UNDO"}
    declared: ClassVar[tuple[Option, ...]]

    # Redo needs the object that was active at the click, and the selection can change while a job runs.
    source_uid: IntProperty(options={"HIDDEN", "SKIP_SAVE"})  # type: ignore[valid-type]

    def job_for(self, source: Object) -> "Job":
        """Read the source. Changes nothing."""
        raise NotImplementedError

    def build(self, context: Context, source: Object, job: "Job", result: Any) -> None:
        """Put the result in the scene, all of it or none."""
        raise NotImplementedError

    @classmethod
    def poll(cls, context: Context) -> bool:
        if reason := obstacle(context):
            cls.poll_message_set(reason)
        return reason is None

    def execute(self, context: Context) -> Status:
        return self._reporting(self._run, context)

    def invoke(self, context: Context, event: Event) -> Status:
        for option in self.declared:
            if not self.properties.is_property_set(option.name):
                setattr(self, option.name, getattr(settings_of(context), option.name))
        return self._reporting(self._start, context)

    def modal(self, context: Context, event: Event) -> Status:
        if (event.type, event.value) == ("ESC", "PRESS") or RUNNER.worker is None:
            self.cancel(context)
            self.report({"INFO"}, "Cancelled")
            return {"CANCELLED"}
        if event.type != "TIMER":
            return {"PASS_THROUGH"}
        if not RUNNER.done:
            show_progress(context, *RUNNER.worker.progress)
            return {"PASS_THROUGH"}
        stop_watching()
        return self._reporting(self._finish, context)

    def cancel(self, context: Context) -> None:
        stop_watching()
        RUNNER.stop()

    def _reporting(self, step: Callable[[Context], Status], context: Context) -> Status:
        try:
            return step(context)
        except PrimitivaError as error:
            self.report({"ERROR"}, str(error))
            return {"CANCELLED"}

    def _run(self, context: Context) -> Status:
        redoing = self.options.is_repeat
        source = self._source(context, remembered=redoing)
        job = self.job_for(source)
        self.build(context, source, job, RUNNER.run(job, in_worker=redoing and not bpy.app.background))
        if redoing:  # so that the next click starts from what was chosen in the redo panel
            for option in self.declared:
                setattr(settings_of(context), option.name, getattr(self, option.name))
        return {"FINISHED"}

    def _start(self, context: Context) -> Status:
        source = self._source(context, remembered=False)
        job = self.job_for(source)
        if RUNNER.has_result(job):
            self.build(context, source, job, RUNNER.run(job))
            return {"FINISHED"}
        RUNNER.start(job)
        start_watching(context)
        context.window_manager.modal_handler_add(self)
        return {"RUNNING_MODAL"}

    def _finish(self, context: Context) -> Status:
        job, result = RUNNER.job, RUNNER.finish()
        source = self._source(context, remembered=True)
        if context.mode != "OBJECT":
            raise PrimitivaError("The result is ready: switch to Object Mode and run this again")
        if job is None or not job.same_as(self.job_for(source)):
            raise PrimitivaError(f"{source.name} was changed while Primitiva worked on it; run this again")
        self.build(context, source, job, result)
        return {"FINISHED"}

    def _source(self, context: Context, remembered: bool) -> Object:
        if remembered:
            source = next((obj for obj in context.view_layer.objects if obj.session_uid == self.source_uid), None)
        else:
            source = active_source(context)
        if source is None:
            raise PrimitivaError("The object that Primitiva worked on is no longer in the scene")
        self.source_uid = source.session_uid
        return source
