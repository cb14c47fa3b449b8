"""After Blender's own Delete, a result loses the groups, constraints and colours of what is gone."""

import bpy
from bpy.types import Context, Object, Scene

from ...blender import records
from ...blender.roster import is_untidy
from ...progress import Steps
from ..stepping import SteppedOperator, is_busy

_counts: dict[str, int] = {}  # of the objects in the scene that was last updated


class PRIMITIVA_OT_tidy(SteppedOperator):
    """Bring the labels, groups and relations of each result in line with the objects that are left"""

    bl_idname = "primitiva.tidy"
    bl_label = "Delete"  # under the name of Blender's operator, it joins that one's undo step
    bl_options = {"UNDO_GROUPED", "INTERNAL"}

    def steps(self, context: Context, live: bool) -> Steps[None]:
        from ...blender.results import reading_result
        from ...blender.tidying import adopt_orphans
        from ...blender.updating import updating_result

        for root in _untidy(context.scene):
            adopt_orphans(root)
            if context.view_layer.objects.active is None and root.visible_get():  # the sidebar follows it
                context.view_layer.objects.active = root
            model, _ = yield from reading_result(root, lenient=True)
            yield from updating_result(root, model)


def notice_deleting(scene: Scene) -> None:
    """A handler must not remove objects, so that waits for a timer."""
    before, _counts["objects"] = _counts.get("objects", 0), len(scene.objects)
    if _counts["objects"] < before and not bpy.app.background and not bpy.app.timers.is_registered(_tidy):
        bpy.app.timers.register(_tidy)


def forget() -> None:
    _counts.clear()
    if bpy.app.timers.is_registered(_tidy):
        bpy.app.timers.unregister(_tidy)


def _tidy() -> None:
    with bpy.context.temp_override(window=bpy.context.window_manager.windows[0]):
        if not is_busy() and bpy.context.mode == "OBJECT" and _untidy(bpy.context.scene):
            bpy.ops.primitiva.tidy("INVOKE_DEFAULT", True)  # type: ignore[attr-defined]


def _untidy(scene: Scene) -> list[Object]:
    return [obj for obj in scene.objects if records.is_current(obj, "root") and obj.is_editable and is_untidy(obj)]
