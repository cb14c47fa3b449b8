"""A solid as one mesh of polygons."""

from itertools import pairwise
from typing import Any

import bpy
import numpy as np
from bpy.types import Mesh, Object
from numpy.typing import NDArray

from ...options import KINDS
from ...proxies.solids.solid import Solid
from ..arrays import Polygons, read_integers, write_attribute
from ..placement import origin_of
from .parts import LOOKS, material, new_part

FACE_KINDS = (*KINDS, "free_form")


def new_body(solid: Solid, name: str, root: Object) -> Object:
    mesh = bpy.data.meshes.new(name)
    Polygons.of_lists(solid.vertices - origin_of(root), solid.polygons).fill(mesh)
    for look in LOOKS:
        mesh.materials.append(material(look))
    if solid.polygons:
        _mark_faces(mesh, solid)
        write_attribute(mesh, "sharp_edge", "BOOLEAN", "EDGE", _sharp_edges(mesh, solid))
    return new_part("mesh", name, mesh, root)


def _mark_faces(mesh: Mesh, solid: Solid) -> None:
    kinds = np.array([FACE_KINDS.index(face.kind) for face in solid.faces])[solid.face_of]
    inferred = np.array([face.inferred for face in solid.faces])[solid.face_of]
    free_form = kinds == FACE_KINDS.index("free_form")
    looks = np.select([inferred, free_form], [LOOKS.index("inferred"), LOOKS.index("free-form")])
    for name, numbers in {"primitiva_face": solid.face_of, "primitiva_kind": kinds, "material_index": looks}.items():
        write_attribute(mesh, name, "INT", "FACE", numbers)
    flat = kinds == FACE_KINDS.index("plane")
    for name, flags in {"primitiva_inferred": inferred, "primitiva_free_form": free_form, "sharp_face": flat}.items():
        write_attribute(mesh, name, "BOOLEAN", "FACE", flags)


def _sharp_edges(mesh: Mesh, solid: Solid) -> NDArray[np.bool_]:
    def keys(pairs: NDArray[np.integer]) -> NDArray[Any]:
        return np.sort(pairs.reshape(-1, 2)) @ np.array([len(solid.vertices), 1], np.int64)

    sharp = [pair for edge in solid.edges if not edge.tangent for pair in pairwise(edge.vertices)]
    return np.isin(keys(read_integers(mesh.edges, "vertices", 2)), keys(np.array(sharp, np.int64)))
