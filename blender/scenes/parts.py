"""The object of one element, and its mesh."""

import json
import zlib
from collections.abc import Sequence

import bmesh
import bpy
import numpy as np
import shapely
from bpy.types import Material, Mesh, Object

from ...detectors.arrays import Floats
from ...detectors.structure.elements import Element, Item, Opening, Room, Storey, Wall
from ...detectors.structure.groups import groups_of
from ...proxies.scenes.meshes import mesh_of
from ...proxies.scenes.palette import COLORS, color_name
from .. import arrays, palette, records
from . import examples, poses
from .edits import moved
from .reading import LEVEL

_GLASS_ALPHA = 0.4
_COPLANAR = 1e-3  # radians
_LABELS = ("id", "label", "parent", "rooms")  # which change no mesh


def new_part(element: Element, parent: Object) -> Object:
    """Without a mesh yet. It is locked against the moves that would take it off its floor or out of its wall."""
    obj = bpy.data.objects.new("Element", None if isinstance(element, Storey) else bpy.data.meshes.new("Element"))
    obj.parent = parent
    records.mark(obj, "element")
    describe(obj, element)
    if isinstance(element, Wall):
        obj.lock_location, obj.lock_rotation = (False, False, True), (True, True, False)
    elif isinstance(element, Opening):
        obj.lock_location, obj.lock_rotation = (False, True, element.kind == "door"), (True,) * 3
    elif isinstance(element, Room):
        obj.lock_location = obj.lock_rotation = obj.lock_scale = (True,) * 3
    elif isinstance(element, Storey):
        obj.empty_display_size = 0.1
    return obj


def describe(obj: Object, element: Element) -> None:
    """Make the object that of this element. What other programs can use is in plain custom properties."""
    (group,) = groups_of([element], LEVEL)
    records.update(obj, type=group["type"], group=json.dumps(group))
    obj["kind"], obj["confidence"] = element.kind, float(element.confidence)
    poses.place(obj, poses.pose_of(element))


def show_item(obj: Object, item: Item, root: Object) -> None:
    earlier, obj.data = obj.data, examples.mesh_for(item, root)
    if not earlier.users:
        bpy.data.meshes.remove(earlier)
    poses.mark_mesh(obj, np.eye(4))


def draw(obj: Object, element: Element, openings: Sequence[Opening]) -> None:
    """Bring the mesh up to date. One that is so is left alone, so that an update causes no other."""
    if obj.type != "MESH" or obj.data.is_editmode:
        return
    groups = [{**group, **dict.fromkeys(_LABELS)} for group in groups_of([element, *openings], LEVEL)]
    digest = str(zlib.crc32(json.dumps(groups).encode()))
    if digest == records.value(obj, "digest"):
        return
    applied, to_object = poses.applied(obj), np.linalg.pinv(poses.in_level(obj))
    if obj.data.users > 1:  # a linked duplicate has openings of its own
        obj.data = obj.data.copy()
    if isinstance(element, Room):
        _draw_outline(obj, moved(element.outline, to_object))
    else:
        points, triangles = mesh_of(element, openings)
        arrays.Polygons.of_triangles(moved(points, to_object), triangles).fill(obj.data)
        _join_coplanar(obj.data)
        _paint(obj, _material(element))
    poses.mark_mesh(obj, applied)
    records.update(obj, digest=digest, size=element.size.tolist())
    obj["assumed"] = ", ".join(element.assumed)
    if hasattr(element, "area"):
        obj["area"] = float(element.area)


def _join_coplanar(mesh: Mesh) -> None:
    """Diagonals would cross the view wherever a part is drawn as wires."""
    editable = bmesh.new()
    editable.from_mesh(mesh)
    bmesh.ops.dissolve_limit(editable, angle_limit=_COPLANAR, verts=list(editable.verts), edges=list(editable.edges))
    editable.to_mesh(mesh)
    editable.free()
    mesh.shade_flat()


def _draw_outline(obj: Object, corners: Floats) -> None:
    obj.data.clear_geometry()
    obj.data.from_pydata(corners.tolist(), [(k, (k + 1) % len(corners)) for k in range(len(corners))], [])
    middle = shapely.Polygon(corners[:, :2]).point_on_surface()
    records.update(obj, middle=[middle.x, middle.y, 0.0])


def _paint(obj: Object, material: Material) -> None:
    """A material of the user's stays."""
    if not obj.data.materials:
        obj.data.materials.append(material)
    elif records.role_of(obj.data.materials[0]) == "material":
        obj.data.materials[0] = material


def _material(element: Element) -> Material:
    name = color_name(element)
    alpha = _GLASS_ALPHA if name == "window" else 1.0
    return palette.shared_material(name, f"Primitiva {name.title()}", palette.from_hex(COLORS[name])[0], alpha)
