"""What both ways of fitting share: they add one primitive to the active object's result, or start a result with it."""

from typing import TYPE_CHECKING, Any

import bpy
from bpy.types import Context, Event, Object

from ...blender import records, viewport
from ...progress import Steps
from ..detail import active_result
from ..job_operator import active_source, in_object_mode, objects_of, obstacle, uids_of
from ..properties import settings_of
from ..runner import RUNNER
from ..stepping import Status, SteppedOperator

if TYPE_CHECKING:
    from ...detectors.model import Model
    from ...formats.capture import Capture


class Adding(SteppedOperator):
    """It has no redo panel, because Blender would run that at once, and with it the kernels in its own process."""

    bl_options = {"UNDO"}
    kind: str

    def call(self, source: Object, root: Object | None) -> tuple[str, dict[str, Any]]:
        """A function of `work`, and its arguments but for the capture and the model."""
        raise NotImplementedError

    def show(self, context: Context, source: Object, made: Object) -> None:
        """Leave the selection ready for the user's next step."""
        raise NotImplementedError

    @classmethod
    def obstacle(cls, context: Context) -> str | None:
        return obstacle(context)

    def invoke(self, context: Context, event: Event) -> Status:
        if not self.properties.is_property_set("kind"):
            self.kind = settings_of(context).kind
        return self.start(context)

    def steps(self, context: Context, live: bool) -> Steps[None]:
        from ...jobs.job import Job

        source, root = active_source(context), active_result(context)
        uids = uids_of([source, root or source])
        with in_object_mode(context):
            function, arguments = self.call(source, root)
            capture, model = yield from _reading(source, root)
            job = Job("operators.fitting.work", function, {"capture": capture, "model": model, **arguments})
            grown, number = yield from RUNNER.result(job, live)
            source, root = objects_of(uids)
            if grown is None:
                made = _object_of(root, number)
            elif model is None:
                made = yield from _starting(source, capture, grown)
            else:
                made = yield from _updating(root, grown, number)
        if grown:
            records.update(made, is_locked=True)  # so that detecting again keeps it
        self.show(context, source, made)
        self.report({"INFO"}, f"Fitted {made.name}" if grown else f"{made.name} is already there")


def _reading(source: Object, root: Object | None) -> Steps[tuple["Capture", "Model | None"]]:
    from ...blender.capture import capture_objects
    from ...blender.detected import reading_detected

    return (yield from reading_detected(root)) if root else (capture_objects([source]), None)


def _starting(source: Object, capture: "Capture", model: "Model") -> Steps[Object]:
    from ...blender.results import building_result, primitive_objects

    root = yield from building_result(model, source.name, capture, source)
    records.update(root, source_matrix=[value for row in source.matrix_world.row for value in row])
    if not bpy.app.background:
        viewport.show_colors(root, (window.screen for window in bpy.context.window_manager.windows))
    return primitive_objects(root)[0]


def _updating(root: Object, model: "Model", number: int) -> Steps[Object]:
    from ...blender.updating import updating_result

    return (yield from updating_result(root, model))[number]


def _object_of(root: Object, number: int) -> Object:
    from ...blender.roster import primitive_objects

    return next(obj for obj in primitive_objects(root) if records.fit(obj)["id"] == number)
