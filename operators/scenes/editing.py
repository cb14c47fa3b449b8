"""Correcting a scene: the next reading of an object, levelling, and following the user's edits."""

from bpy.app.handlers import persistent
from bpy.props import IntProperty
from bpy.types import Collection, Context, Depsgraph, Object, Scene

from ...blender import records
from ...blender.scenes import roots
from ..instant import InstantOperator
from ..job_operator import active_object
from .settings import active_scene

NO_SCENE = "Find a scene first, and select a part of it or its scan"


class PRIMITIVA_OT_scene_reading(InstantOperator):
    """Take the active object for another of its readings: another class, example or pose"""

    bl_idname = "primitiva.scene_reading"
    bl_label = "Step Reading"
    bl_options = {"UNDO"}

    step: IntProperty(  # type: ignore[valid-type]
        name="Step", description="Go on by so many readings, or back if negative", default=1, options={"SKIP_SAVE"}
    )

    @classmethod
    def obstacle(cls, context: Context) -> str | None:
        obj = active_object(context)
        if roots.type_of(obj) != "item" or not roots.root_of(obj):
            return "Select a recognised object"
        if context.mode != "OBJECT":
            return "Switch to Object Mode"
        return None if len(roots.group(obj)["readings"]) > 1 else f"{obj.name} has no other reading"

    def run(self, context: Context) -> None:
        from ...blender.scenes.showing import step_reading

        step_reading(active_object(context), self.step)


class PRIMITIVA_OT_scene_level(InstantOperator):
    """Turn the scene and its scan together, so that its up direction is Blender's"""

    bl_idname = "primitiva.scene_level"
    bl_label = "Stand Upright"
    bl_options = {"UNDO"}

    @classmethod
    def obstacle(cls, context: Context) -> str | None:
        return None if active_scene(context) else NO_SCENE

    def run(self, context: Context) -> None:
        from ...blender.scenes.levelling import level

        context.view_layer.update()
        level(active_scene(context))


@persistent
def follow_scene_edits(_scene: Scene, depsgraph: Depsgraph) -> None:
    """A deleted object shows only as a change of its collection."""
    edited: list[Object] = []
    for update in depsgraph.updates:
        block = update.id.original
        if isinstance(block, Collection) and records.role_of(block) == "scene":
            edited += block.objects
        elif update.is_updated_transform and isinstance(block, Object) and roots.type_of(block) not in (None, "item"):
            edited.append(block)
    for root in set(map(roots.root_of, edited)):
        if root and root.is_editable:
            from ...blender.scenes.showing import refresh

            refresh(root)
