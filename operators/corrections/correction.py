"""What the corrections share: they read a result, work out another model, and update the result in place."""

from typing import TYPE_CHECKING, Any, ClassVar

import bpy
from bpy.types import Context, Object

from ...blender import records
from ...blender.choosing import chosen
from ...errors import PrimitivaError
from ...progress import Steps
from ..detail import active_result
from ..job_operator import objects_of, uids_of
from ..runner import RUNNER
from ..stepping import BUSY, SteppedOperator, is_busy

if TYPE_CHECKING:
    from ...detectors.model import Model


def chosen_primitives(context: Context) -> list[Object]:
    root = active_result(context)
    return chosen(root, context.view_layer) if root else []


def obstacle(context: Context, fewest: int = 1) -> str | None:
    """Why so many primitives cannot be worked on now."""
    if is_busy():
        return BUSY
    if not active_result(context):
        return "Detect primitives first"
    if context.mode != "OBJECT":
        return "Switch to Object Mode"
    if fewest and len(chosen_primitives(context)) < fewest:
        return "Select a primitive" if fewest == 1 else "Select two or more primitives"
    return None


class Correction(SteppedOperator):
    """It has no redo panel, because Blender would run that at once, and with it the kernels in its own process."""

    bl_options = {"UNDO"}
    fewest: ClassVar[int] = 1  # primitives that must be chosen
    locks: ClassVar[bool] = True  # whether a rerun keeps what it makes

    def corrected(self, model: "Model", ids: list[int], root: Object, live: bool) -> Steps["Model"]:
        """The model that the result is to show. `ids` are those of the chosen primitives."""
        raise NotImplementedError

    @classmethod
    def obstacle(cls, context: Context) -> str | None:
        return obstacle(context, cls.fewest)

    def steps(self, context: Context, live: bool) -> Steps[None]:
        from ...blender.results import reading_result
        from ...blender.updating import updating_result

        root, picked = active_result(context), chosen_primitives(context)
        model, objects = yield from reading_result(root, lenient=True)
        by_object = {obj: one.id for obj, one in zip(objects, model.primitives, strict=True)}
        ids, uid = [by_object[obj] for obj in picked if obj in by_object], uids_of([root])
        if len(ids) < self.fewest:
            raise PrimitivaError("What has been converted to a mesh is no longer a primitive")
        corrected = yield from self.corrected(model, ids, root, live)
        result = yield from updating_result(objects_of(uid)[0], corrected)
        known = set(by_object.values())
        for number, obj in result.items():
            if self.locks and (number in ids or number not in known):
                records.update(obj, is_locked=True)
            if number not in known and obj.visible_get():
                obj.select_set(True)
        self._tell(model, corrected, result)

    def _tell(self, before: "Model", after: "Model", objects: dict[int, Object]) -> None:
        known = {one.id: (one.parameters, one.extent) for one in before.primitives}
        changed = [one for one in after.primitives if known.get(one.id) != (one.parameters, one.extent)]
        parts = [f"Updated {_named([objects[one.id] for one in changed])}"] if changed else []
        parts += [f"Removed {len(gone)}"] if (gone := known.keys() - objects.keys()) else []
        self.report({"INFO"}, "; ".join(parts) or "No primitive needed to change")
        for warning in (one for one in after.warnings if one not in before.warnings):
            self.report({"WARNING"}, warning)
        errors = {one.id: one.rms_error for one in before.primitives}
        if off := [
            objects[one.id] for one in changed if one.rms_error > max(after.tolerance, 2 * errors.get(one.id, 0.0))
        ]:
            self.report({"WARNING"}, f"Further from the points than the tolerance: {_named(off)}")


class FittingCorrection(Correction):
    """One that needs the scan, and kernels."""

    def call(self, model: "Model", ids: list[int], root: Object) -> tuple[str, dict[str, Any]]:
        """A function of `work`, and its arguments but for the capture."""
        raise NotImplementedError

    @classmethod
    def obstacle(cls, context: Context) -> str | None:
        if reason := super().obstacle(context):
            return reason
        labelled = records.value(active_result(context), "labelled")
        return None if labelled and labelled.users_scene else "The scan of these primitives is no longer in the file"

    def corrected(self, model: "Model", ids: list[int], root: Object, live: bool) -> Steps["Model"]:
        from ...blender.detected import scan_of
        from ...jobs.job import Job

        capture, uid = scan_of(root, model), uids_of([root])
        yield None
        function, arguments = self.call(model, ids, root)
        job = Job("operators.corrections.work", function, {"capture": capture, **arguments})
        corrected = yield from RUNNER.result(job, live)
        if live:
            yield from requiring_unchanged(uid, model)
        return corrected


def requiring_unchanged(uid: str, model: "Model") -> Steps[None]:
    """The user may go on working while the worker does."""
    from ...blender.results import reading_result
    from ...jobs.job import identical

    while bpy.context.mode != "OBJECT":
        yield "Switch to Object Mode to get the result"
    (root,) = objects_of(uid)
    now, _ = yield from reading_result(root, lenient=True)
    if now.primitives != model.primitives or not identical(now.labels, model.labels):
        raise PrimitivaError(f"{root.name} was changed while Primitiva worked on it; run this again")


def _named(objects: list[Object]) -> str:
    return ", ".join(obj.name for obj in objects) if len(objects) < 4 else f"{len(objects)} primitives"
