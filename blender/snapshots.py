"""The stored mesh of a curved primitive, which is a copy of what its nodes make, for exporters that ignore them."""

from collections.abc import Iterable

from bpy.types import Depsgraph, Mesh, Object

from .arrays import Polygons
from .inputs import our_modifier


def refresh(objects: Iterable[Object], depsgraph: Depsgraph) -> None:
    """Bring the stored meshes up to date. One that is so is left alone, so that an update causes no other."""
    # All are read before any is written, because writing makes the evaluated objects stale.
    shapes = [(obj, Polygons.of_mesh(obj.evaluated_get(depsgraph).data)) for obj in objects if _is_live(obj)]
    for obj, shape in shapes:
        if not shape.same_as(Polygons.of_mesh(obj.data)):
            if obj.data.users > 1:  # a linked duplicate has inputs of its own
                obj.data = obj.data.copy()
            shape.fill(obj.data)


def _is_live(obj: Object) -> bool:
    modifier = our_modifier(obj)
    if not (modifier and modifier.show_viewport and isinstance(obj.data, Mesh)):
        return False
    return obj.is_editable and obj.data.is_editable and not obj.data.is_editmode
