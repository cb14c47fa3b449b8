"""The structure graph as one mesh: a knob for each segment, and rods for adjacency and support."""

import bpy
import numpy as np
from bpy.types import Object

from ...detectors.arrays import Floats
from .. import arrays, palette, records
from ..results import remove
from . import roots
from .reading import stored_scene

_KNOB, _ROD = 0.016, 0.0018  # radii, as shares of the scene's width
_TURN = np.arange(4) * np.pi / 2
# Of two tips and the four corners of the square between them.
_SPINDLE = np.array([(0, 3, 2), (0, 4, 3), (0, 5, 4), (0, 2, 5), (1, 2, 3), (1, 3, 4), (1, 4, 5), (1, 5, 2)], np.int32)


def show_graph(root: Object, is_shown: bool) -> None:
    """It is made only while it is shown, so that no exporter takes it for a part of the building."""
    if earlier := roots.graph_of(root):
        remove([earlier])
    if is_shown:
        obj = bpy.data.objects.new("Structure Graph", _new_mesh(root))
        obj.parent, obj.show_in_front, obj.hide_render, obj.hide_select = root, True, True, True
        records.mark(obj, "graph")
        root.users_collection[0].objects.link(obj)


def _new_mesh(root: Object) -> bpy.types.Mesh:
    scene, mesh = stored_scene(root), bpy.data.meshes.new("Structure Graph")
    if not (segments := scene.graph.get("segments")):
        return mesh
    centers = scene.frame.level([segment["center"] for segment in segments])
    kinds = np.array([segment["kind"] for segment in segments])
    width = float(np.ptp(np.quantile(centers, [0.02, 0.98], axis=0), axis=0).max()) or 1.0
    support = [tuple(pair) for pair in scene.graph["support"]]
    adjacency = {frozenset(pair) for pair in scene.graph["adjacency"]} - set(map(frozenset, support))
    links = {"adjacency": sorted(map(sorted, adjacency)), "support": support}
    spindles = []
    for name, color in roots.GRAPH_COLORS.items():
        if name in links:
            ends = centers[np.array(links[name], int).reshape(-1, 2)]
            spindles.append(_spindles(ends, _ROD * width * (2 if name == "support" else 1), 0.9))
        else:
            half = np.array([(0, 0, -1), (0, 0, 1)]) * _KNOB * width / 2
            spindles.append(_spindles(centers[kinds == name, None] + half, _KNOB * width / 2, 0.5))
        srgb = palette.from_hex(color)[0]
        mesh.materials.append(palette.shared_material(f"graph {name}", f"Primitiva {name.title()}", srgb))
    points = np.concatenate(spindles)
    triangles = _SPINDLE + 6 * np.arange(len(points), dtype=np.int32)[:, None, None]
    arrays.Polygons.of_triangles(points.reshape(-1, 3), triangles).fill(mesh)
    slots = np.repeat(np.arange(len(spindles)), [len(_SPINDLE) * len(one) for one in spindles])
    arrays.write_attribute(mesh, "material_index", "INT", "FACE", slots)
    mesh.shade_flat()
    return mesh


def _spindles(ends: Floats, radius: float, widest: float) -> Floats:
    """(n, 6, 3) from (n, 2, 3). Each is widest at this share of the way from its first end to its second."""
    along = ends[:, 1] - ends[:, 0]
    across = np.linalg.svd(along[:, None])[2][:, 1:] if len(ends) else np.empty((0, 2, 3))
    square = radius * np.column_stack([np.cos(_TURN), np.sin(_TURN)]) @ across
    return np.concatenate([ends, (ends[:, 0] + widest * along)[:, None] + square], axis=1)
