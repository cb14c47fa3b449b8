"""What every operator with long work shares: it reads objects, runs a job for each, and builds from the results."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any, ClassVar

import bpy
from bpy.props import StringProperty
from bpy.types import Context, Event, Object

from ..blender import records
from ..blender.scenes import roots as scenes
from ..blender.solids import roots
from ..errors import PrimitivaError
from ..options import Option
from ..progress import Steps, to_the_end
from . import redo
from .guarded import Status
from .properties import settings_of
from .runner import RUNNER
from .stepping import BUSY, SteppedOperator, is_busy

if TYPE_CHECKING:
    from ..jobs.job import Job

_MODES = ("OBJECT", "EDIT_MESH", "EDIT_POINTCLOUD")


def active_object(context: Context) -> Object | None:
    """The active object, even if it is hidden, as a scan is while its coloured copy is shown."""
    return context.active_object or context.view_layer.objects.active


def active_source(context: Context) -> Object | None:
    return _source_of(active_object(context), context)


def selected_sources(context: Context) -> list[Object]:
    """The active one first. If the active object is not selected, the selection is left over from other work."""
    active = active_object(context)
    selected = sorted(context.view_layer.objects.selected, key=lambda obj: obj.name) if active.select_get() else []
    first, *others = dict.fromkeys(_source_of(obj, context) for obj in (active, *selected))
    return [first, *(one for one in others if _has_points(one) and not one.hide_viewport and not _is_blank(one))]


def _is_blank(obj: Object) -> bool:
    return obj.type == "MESH" and not (obj.data.vertices or obj.modifiers)


def _source_of(obj: Object | None, context: Context) -> Object | None:
    if scenes.root_of(obj):
        return scenes.source_of(obj, context.scene)
    return obj and (roots.source_of(obj, context.scene) or records.source_of(obj, context.scene))


def _has_points(obj: Object | None) -> bool:
    return obj is not None and (obj.type in ("MESH", "POINTCLOUD") or obj.is_instancer)


def obstacle(context: Context) -> str | None:
    """Why no job can start now."""
    source = active_source(context)
    if is_busy():
        return BUSY
    if not _has_points(source):
        return "Select a mesh or a point cloud"
    if context.mode not in _MODES:
        return "Switch to Object Mode or Edit Mode"
    return f"{source.name} is disabled in viewports" if source.hide_viewport else None


class JobOperator(SteppedOperator):
    """From a script the jobs run in place. From the window they run in the worker, and the window stays live."""

    bl_options = {"REGISTER", "UNDO"}
    declared: ClassVar[tuple[Option, ...]]

    # Redo needs the objects of the click, and the selection can change while a job runs.
    source_uids: StringProperty(options={"HIDDEN", "SKIP_SAVE"})  # type: ignore[valid-type]

    def sources(self, context: Context) -> list[Object]:
        """The objects that get a job each. Called once, in the mode that the user is in."""
        return [active_source(context)]

    def job_for(self, source: Object) -> "Job":
        """Read the source, in Object Mode. Changes nothing."""
        raise NotImplementedError

    def build(self, context: Context, source: Object, job: "Job", result: Any) -> Steps[None] | None:
        """Put the result in the scene, all of it or none. Long work comes in steps."""
        raise NotImplementedError

    @classmethod
    def obstacle(cls, context: Context) -> str | None:
        return obstacle(context)

    @classmethod
    def settings(cls, context: Context) -> Any:
        """Where the sidebar keeps the `declared` options."""
        return settings_of(context)

    def invoke(self, context: Context, event: Event) -> Status:
        for option in self.declared:
            if not self.properties.is_property_set(option.name):
                setattr(self, option.name, getattr(self.settings(context), option.name))
        return self.start(context)

    def execute(self, context: Context) -> Status:
        if self.options.is_repeat_last:
            self.source_uids = ""
        if (self.options.is_repeat or self.options.is_repeat_last) and not bpy.app.background:
            redo.later(self)
            return {"CANCELLED"}  # Blender then restores the result as it was
        return super().execute(context)

    def steps(self, context: Context, live: bool) -> Steps[None]:
        self.source_uids = self.source_uids or uids_of(self.sources(context))
        with in_object_mode(context):
            jobs = []
            for source in objects_of(self.source_uids):
                jobs.append(self.job_for(source))
                yield None
            results = yield from RUNNER.results(jobs, in_worker=live)
            if live:
                yield from self._require_unchanged(context, jobs)
            first, *others = zip(self.source_uids.split(), jobs, results, strict=True)
            yield from self._building(context, [first])
            yield from to_the_end(self._building(context, others))  # so that a cancel leaves no results behind

    def _building(self, context: Context, outcomes: list[tuple[str, "Job", Any]]) -> Steps[None]:
        for uid, job, result in outcomes:
            yield from self.build(context, objects_of(uid)[0], job, result) or ()

    def _require_unchanged(self, context: Context, jobs: list["Job"]) -> Steps[None]:
        while context.mode != "OBJECT":
            yield "Switch to Object Mode to get the result"
        for source, job in zip(objects_of(self.source_uids), jobs, strict=True):
            yield None
            if not job.same_as(self.job_for(source)):
                raise PrimitivaError(f"{source.name} was changed while Primitiva worked on it; run this again")
        yield None


def uids_of(objects: list[Object]) -> str:
    """Unlike the objects themselves, these outlast an undo."""
    return " ".join(str(obj.session_uid) for obj in objects)


def objects_of(uids: str) -> list[Object]:
    present = {str(obj.session_uid): obj for obj in bpy.context.view_layer.objects if obj}
    if not present.keys() >= set(uids.split()):
        raise PrimitivaError("The object that Primitiva worked on is no longer in the scene")
    return [present[uid] for uid in uids.split()]


@contextmanager
def in_object_mode(context: Context) -> Iterator[None]:
    """Edit Mode keeps its geometry apart, and cannot undo new objects. It returns only if nothing comes of the work."""
    mode = context.object.mode if context.object else "OBJECT"
    edited = mode != "OBJECT" and context.object.session_uid
    if edited:
        bpy.ops.object.mode_set(mode="OBJECT")
    try:
        yield
    except BaseException:
        if edited and (active := context.active_object) and active.session_uid == edited:
            bpy.ops.object.mode_set(mode=mode)
        raise
