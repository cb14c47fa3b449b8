"""Classes of objects that are learnt from the user's own meshes, and kept in the .blend file."""

from collections.abc import Iterable

import bpy
from bpy.props import StringProperty
from bpy.types import Collection, Context, Event, Object

from ...blender import records
from ...blender.assets.choosing import may_have_faces
from ...blender.scenes import roots
from ...errors import PrimitivaError
from ..guarded import Status
from ..instant import InstantOperator


class PRIMITIVA_OT_scene_train(InstantOperator):
    """Learn a class from the selected objects, each with its children as one example, or classes from a collection"""

    bl_idname = "primitiva.scene_train"
    bl_label = "Train Class"
    bl_options = {"UNDO"}

    name: StringProperty(  # type: ignore[valid-type]
        name="Class", description="Name the class; unset takes the object's or collection's name", options={"SKIP_SAVE"}
    )
    collection: StringProperty(  # type: ignore[valid-type]
        name="Collection",
        description="Learn from this collection and not from the selection; each of its child collections is a class",
        options={"SKIP_SAVE"},
    )

    @classmethod
    def obstacle(cls, context: Context) -> str | None:
        return None if context.mode == "OBJECT" else "Switch to Object Mode"

    def invoke(self, context: Context, event: Event) -> Status:
        return context.window_manager.invoke_props_dialog(self, confirm_text="Train")

    def draw(self, context: Context) -> None:
        layout, selected = self.layout, _examples(context.selected_objects)
        layout.use_property_split = True
        layout.prop(self, "name", placeholder=_class_name(selected[0][0]) if selected and not self.collection else "")
        layout.prop_search(self, "collection", bpy.data, "collections")
        if not self.collection:
            layout.label(text=f"Selected examples: {len(selected)}")
        layout.label(text="Each must stand upright, at its real size", icon="INFO")

    def run(self, context: Context) -> None:
        from ...blender.scenes.examples import keep_classes

        classes = self._of_collection() if self.collection else self._of_selection(context)
        keep_classes(classes)
        self.report({"INFO"}, f"Trained {', '.join(classes)}")

    def _of_selection(self, context: Context) -> dict[str, list[list[Object]]]:
        if not (examples := _examples(context.selected_objects)):
            raise PrimitivaError("Select the meshes to learn from, or choose a collection")
        return {self.name.strip() or _class_name(examples[0][0]): examples}

    def _of_collection(self) -> dict[str, list[list[Object]]]:
        collection: Collection | None = bpy.data.collections.get(self.collection)
        if not collection:
            raise PrimitivaError(f"There is no collection named {self.collection}")
        classes: dict[str, list[list[Object]]] = {}
        for child in collection.children:
            if examples := _examples(child.all_objects):
                classes.setdefault(_class_name(child), []).extend(examples)
        if not classes and (examples := _examples(collection.objects)):
            classes[self.name.strip() or _class_name(collection)] = examples
        if not classes:
            raise PrimitivaError(f"{collection.name} holds no mesh to learn from")
        return classes


class PRIMITIVA_OT_scene_forget(InstantOperator):
    """Stop recognising this class. The objects that were found keep their meshes"""

    bl_idname = "primitiva.scene_forget"
    bl_label = "Forget Class"
    bl_options = {"UNDO"}

    name: StringProperty(name="Class", options={"SKIP_SAVE"})  # type: ignore[valid-type]

    def run(self, context: Context) -> None:
        if not (meshes := roots.trained_classes().get(self.name)):
            raise PrimitivaError(f"No class named {self.name} has been trained")
        for mesh in meshes:
            mesh.use_fake_user = False


def _examples(objects: Iterable[Object]) -> list[list[Object]]:
    """Each topmost object with all that is below it, but for a scene's own."""
    chosen = {obj for obj in objects if not records.role_of(obj)}
    families = {obj: obj.children_recursive for obj in sorted(chosen, key=lambda obj: obj.name)}
    below = {child for children in families.values() for child in children}
    examples = ([obj, *children] for obj, children in families.items() if obj not in below)
    return [members for members in examples if any(map(may_have_faces, members))]


def _class_name(block: Object | Collection) -> str:
    return roots.label_of(block).lower()
