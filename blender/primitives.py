"""One primitive to and from one object."""

import json
from dataclasses import replace
from itertools import pairwise

import bpy
import numpy as np
from bpy.types import Mesh, Object

from ..detectors.model import Primitive
from ..errors import PrimitivaError
from . import curved, palette, planes, records
from .drivers import is_animated, undrive
from .frames import kept, kept_axes, reset_transform, set_frame
from .inputs import our_modifier
from .placement import origin_of
from .poses import has_own_constraints, matrix_within


def object_name(primitive: Primitive) -> str:
    return f"{primitive.kind.title()} {primitive.id}"


def new_object(primitive: Primitive, root: Object) -> Object:
    """An object under the root, in no collection yet. A curved one has an empty mesh until its first snapshot."""
    mesh = bpy.data.meshes.new(object_name(primitive))
    obj = bpy.data.objects.new(object_name(primitive), mesh)
    records.mark(obj, "primitive")
    _shape(obj, primitive, root)
    _color(obj, mesh, primitive.id)
    return obj


def reshape(obj: Object, primitive: Primitive, root: Object) -> None:
    """Make an object that is in no group and follows nothing another primitive. What the user gave it stays."""
    fitted, modifier = fitted_primitive(obj), our_modifier(obj)
    if obj.data.users > 1:
        obj.data = obj.data.copy()
    if obj.name == object_name(fitted):
        obj.name = obj.data.name = object_name(primitive)
    if modifier and fitted.kind != primitive.kind:
        obj.modifiers.remove(modifier)
    undrive(obj)
    reset_transform(obj)
    _shape(obj, primitive, root)


def _shape(obj: Object, primitive: Primitive, root: Object) -> None:
    obj.parent = root
    set_frame(obj, primitive.extent.origin - origin_of(root), primitive.extent.axes)
    if primitive.kind == "plane":
        planes.polygons(primitive.extent).fill(obj.data)
    else:
        curved.set_modifier(obj, primitive)
    remember(obj, primitive)


def fitted_primitive(obj: Object) -> Primitive:
    """The primitive as it was detected."""
    primitive = Primitive.from_dict(json.loads(records.value(obj, "fit")))
    corners = np.array(records.value(obj, "corners")).reshape(-1, 2).tolist()
    ends = np.cumsum([0, *records.value(obj, "loop_sizes")])
    primitive.extent.loops = [corners[start:end] for start, end in pairwise(ends)]
    return primitive


def read_primitive(obj: Object, root: Object) -> Primitive | None:
    """The primitive as the object now shows it, or None if converting it to a mesh has detached it."""
    fitted, modifier = fitted_primitive(obj), our_modifier(obj)
    if not isinstance(obj.data, Mesh) or (fitted.kind != "plane" and modifier is None):
        return None
    matrix, seen = matrix_within(obj, root), fitted.extent
    place = seen.origin - origin_of(root)
    moved = kept(place, matrix[:3, 3], place if obj.parent == root else np.abs(place).max())
    origin = np.where(moved == place, seen.origin, moved + origin_of(root))
    axes = kept_axes(seen.axes, matrix[:3, :3].T)
    if modifier and fitted.kind != "plane":
        return curved.read(modifier, fitted, origin, axes)
    return planes.read(obj.data, fitted, origin, axes)


def shape_of(primitive: Primitive) -> dict[str, object]:
    """All that an object shows of it."""
    return {name: getattr(primitive, name) for name in ("kind", "parameters", "extent", "hole")}


def is_distorted(obj: Object, root: Object) -> bool:
    """Whether it has been edited out of its kind."""
    try:
        read_primitive(obj, root)
    except PrimitivaError:
        return True
    return False


def is_unedited(obj: Object, root: Object) -> bool:
    added = is_animated(obj) or has_own_constraints(obj) or len(obj.modifiers) > bool(our_modifier(obj))
    recolored = any(records.role_of(slot.material) != "material" for slot in obj.material_slots)
    try:
        return not added and not recolored and read_primitive(obj, root) == fitted_primitive(obj)
    except PrimitivaError:  # edited out of its kind
        return False


def _color(obj: Object, mesh: Mesh, primitive_id: int) -> None:
    material = palette.material(int(palette.color_index(primitive_id)))
    obj.color = material.diffuse_color
    mesh.materials.append(material)
    # The nodes make a new mesh, which has no materials. One on the object holds for it too.
    obj.material_slots[0].link = "OBJECT"
    obj.material_slots[0].material = material


def remember(obj: Object, primitive: Primitive) -> None:
    """Custom properties hold doubles. Loops go in as arrays, which is many times faster than as text."""
    loops = primitive.extent.loops
    fit = json.dumps(replace(primitive, extent=replace(primitive.extent, loops=[])).to_dict())
    corners = np.concatenate(loops, dtype=np.float64).ravel()
    records.update(obj, fit=fit, corners=corners, loop_sizes=[len(loop) for loop in loops])
