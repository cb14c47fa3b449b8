"""A scan as an object: upright, in the scene's units, and near Blender's origin."""

import zlib
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import bpy
import numpy as np
from bpy.types import Object, Scene
from mathutils import Matrix

from ...detectors.arrays import Floats
from ...detectors.upright import upright
from ...formats.shown import Shown
from ...progress import Steps
from .. import palette, records
from ..arrays import Polygons, write_attribute
from ..dots import RADIUS, colored
from ..inputs import add_nodes
from ..nodes import Graph, Wire, shared_group
from ..placement import FAR_METRES, choose_origin
from ..units import scene_units
from . import attributes
from .sites import Site, digest, site_of

if TYPE_CHECKING:
    from bpy.types import Collection

_TINT = "primitiva_tint"
_OF_WHOLE = ("units", "up", "crs", "viewpoint", "viewpoints", "stretch", "warnings")


def building_scan(shown: Shown, name: str, collection: "Collection", pose: Floats | None = None) -> Steps[Object]:
    """`pose` takes the capture's coordinates to the world, where its site should not decide that."""
    capture, scene = shown.capture, bpy.context.scene
    origin = choose_origin(capture.points, capture.units)
    obj = bpy.data.objects.new(name, bpy.data.meshes.new(name))
    local = capture.points - origin
    with np.errstate(all="ignore"):  # a mesh may have corners that are not finite
        Polygons.of_triangles(rounded := local.astype(np.float32), capture.faces).fill(obj.data)
        if (remainder := np.nan_to_num(local - rounded, posinf=0, neginf=0)).any():
            write_attribute(obj.data, attributes.REMAINDER, "FLOAT_VECTOR", "POINT", remainder)
    yield None
    attributes.write_arrays(obj.data, capture)
    yield None
    if capture.faces is None:
        _add_dots(obj, shown)
    else:
        obj.data.shade_flat()

    metres = capture.units or scene_units(scene) or 1.0
    place = origin @ upright(capture.up) * metres
    anchor = _anchor(place, scene) if origin.any() else np.zeros(3)
    if pose is None:
        pose = np.eye(4)
        pose[:3] = np.column_stack([upright(capture.up).T * metres, place - anchor]) / (scene_units(scene) or 1.0)
    obj.matrix_basis = Matrix(pose.tolist())
    facts = {name: getattr(capture, name) for name in _OF_WHOLE} | {"camera": capture.camera and vars(capture.camera)}
    site = Site(origin.tolist(), np.array(obj.matrix_basis).tolist(), anchor.tolist(), facts, digest=digest(obj))
    replace(site, reading=shown.reading, stamp=shown.stamp, is_thinned=shown.is_thinned).store(obj)
    collection.objects.link(obj)
    return obj


def _anchor(place: Floats, scene: Scene) -> Floats:
    """That of a scan of the same site, so that the two line up; or else the place itself."""
    anchors = [np.array(site.anchor) for site in map(site_of, scene.objects) if site and any(site.anchor)]
    return next((anchor for anchor in anchors if np.abs(anchor - place).max() < FAR_METRES), place)


def _add_dots(obj: Object, shown: Shown) -> None:
    def dots(graph: Graph, given: dict[str, Wire]) -> Wire:
        names = [bytes(color).hex() for color in shown.palette]
        # A dot before its name keeps a material out of Blender's lists.
        materials = [palette.shared_material(name, f".Primitiva {name}", palette.from_hex(name)[0]) for name in names]
        tint = graph.wire("GeometryNodeInputNamedAttribute", {"Name": _TINT}, data_type="INT")
        return colored(graph, given, tint, dict(enumerate(materials)))

    write_attribute(obj.data, _TINT, "INT", "POINT", shown.tints)
    group = shared_group(f"{records.SCAN_DOTS} {zlib.crc32(shown.palette.tobytes())}", [RADIUS], dots)
    add_nodes(obj, "Dots", group, {"Radius": shown.radius})
    modifier: Any = obj.modifiers[0]
    modifier.use_pin_to_last, modifier.show_in_editmode = True, False
