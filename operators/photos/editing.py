"""Setting a photograph's scale, and projecting it again after edits."""

import bpy
from bpy.props import EnumProperty, FloatProperty
from bpy.types import Context, Event, Object

from ...blender import records
from ...blender.photos import roots
from ...errors import PrimitivaError
from ...progress import Steps
from ..guarded import Status
from ..instant import InstantOperator
from ..job_operator import active_object, in_object_mode
from ..stepping import BUSY, SteppedOperator, is_busy
from .settings import active_photo

_KNOWN = (
    ("CAMERA", "Camera Height", "Set the camera's height above the floor"),
    ("EDGE", "Selected Edge", "Set the distance between the two selected vertices of the active object"),
    *((axis, f"Dimension {axis}", f"Set the active object's size along its own {axis}") for axis in "XYZ"),
)
_FACTORS = (1e-6, 1e6)


def _obstacle(context: Context) -> str | None:
    if is_busy():
        return BUSY
    return None if active_photo(context) else "Select part of a photograph's result"


class PRIMITIVA_OT_photo_scale(InstantOperator):
    """Scale the whole result and its camera, so that one length is what you know it to be"""

    bl_idname = "primitiva.photo_scale"
    bl_label = "Set Scale"
    bl_options = {"REGISTER", "UNDO"}
    bl_property = "length"

    known: EnumProperty(name="Known", items=_KNOWN, options={"SKIP_SAVE"})  # type: ignore[valid-type]
    length: FloatProperty(  # type: ignore[valid-type]
        name="Length", description="Make it this long", subtype="DISTANCE", min=0, precision=3, options={"SKIP_SAVE"}
    )

    @classmethod
    def obstacle(cls, context: Context) -> str | None:
        return _obstacle(context)

    def invoke(self, context: Context, event: Event) -> Status:
        try:
            self.length = self.length or _measured(context, self.known)
        except PrimitivaError as error:
            return self._refuse(error)
        return context.window_manager.invoke_props_dialog(self)

    def run(self, context: Context) -> None:
        with in_object_mode(context):
            context.view_layer.update()
            factor = self.length / _measured(context, self.known)
            if not _FACTORS[0] <= factor <= _FACTORS[1]:
                raise PrimitivaError("Give a length that is more than zero, and within a million times the present one")
            roots.rescale(active_photo(context), factor)
            context.view_layer.update()


def _measured(context: Context, known: str) -> float:
    root, obj = active_photo(context), active_object(context)
    if known == "CAMERA":
        length = roots.camera_height(root)
    elif roots.root_of(obj) != root or obj.type != "MESH":
        raise PrimitivaError(f"Select one of the meshes of {root.name}")
    else:
        length = _selected_length(obj) if known == "EDGE" else obj.dimensions["XYZ".index(known)]
    if not length > 0:
        raise PrimitivaError("That length is zero, and cannot set the scale")
    return length


def _selected_length(obj: Object) -> float:
    obj.update_from_editmode()
    ends = [obj.matrix_world @ vertex.co for vertex in obj.data.vertices if vertex.select]
    if len(ends) != 2:
        raise PrimitivaError(f"Select one edge of {obj.name}, or two of its vertices")
    return (ends[0] - ends[1]).length


class PRIMITIVA_OT_photo_project(SteppedOperator):
    """Bake the photograph onto the meshes as they now are, for exports, and work out again what each of them hides"""

    bl_idname = "primitiva.photo_project"
    bl_label = "Project Again"
    bl_options = {"UNDO"}

    @classmethod
    def obstacle(cls, context: Context) -> str | None:
        return _obstacle(context)

    def steps(self, context: Context, live: bool) -> Steps[None]:
        from ...blender.photos.images import photograph_of
        from ...blender.photos.projecting import projecting

        root = active_photo(context)
        if not (photograph := records.value(root, "photograph")):
            raise PrimitivaError(f"The photograph of {root.name} has been deleted")
        with in_object_mode(bpy.context):
            yield from projecting(root, photograph_of(photograph).pixels)
