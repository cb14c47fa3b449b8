"""A box or a parallelepiped as one mesh of six faces."""

from itertools import product

import bpy
import numpy as np
from bpy.types import Mesh, Object
from numpy.typing import NDArray

from ...detectors.assemblies.groups import SIDES, Group
from ...detectors.model import Primitive
from .. import arrays, palette, planes
from ..placement import origin_of
from ..poses import matrix_within
from ..primitives import fitted_primitive

INFERRED = "primitiva_inferred"

_CORNERS = np.array(list(product((-0.5, 0.5), repeat=3)))
_FACES = [(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)]  # in the order of SIDES
_GHOST, _GHOST_ALPHA = palette.from_hex("d8dde4")[0], 0.35
_ROUNDING = 2e-6


def new_mesh(box: Group, frame: NDArray[np.float64], members: list[Object]) -> Mesh:
    """Each side that was seen has the colour of its plane. The others are marked, and can be seen through."""
    mesh = bpy.data.meshes.new("Box")
    arrays.Polygons.of_lists(_CORNERS @ _edges(box) @ frame.T, _FACES).fill(mesh)
    mesh.shade_flat()
    colors = {side: obj.active_material for side, obj in reversed(list(zip(box["sides"], members, strict=True)))}
    for side in SIDES:
        mesh.materials.append(
            colors.get(side) or palette.shared_material("ghost", "Primitiva Unseen", _GHOST, _GHOST_ALPHA)
        )
    arrays.write_attribute(mesh, "material_index", "INT", "FACE", np.arange(len(SIDES)))
    arrays.write_attribute(mesh, INFERRED, "BOOLEAN", "FACE", [side in box["inferred"] for side in SIDES])
    return mesh


def share_meshes(boxes: list[tuple[Object, Group]]) -> None:
    """Copies that were seen from the same sides use one mesh. Their scale makes up for the scatter of their sizes."""
    firsts: dict[tuple[object, ...], tuple[Object, Group]] = {}
    for obj, box in boxes:
        likeness = (box["parent"], *box["inferred"], *np.argsort(box["size"]).tolist())
        first, model = firsts.setdefault(likeness, (obj, box))
        if obj != first and box["parent"] is not None and box["kind"] == "box":
            own, obj.data = obj.data, first.data
            obj.scale = np.divide(box["size"], model["size"]).tolist()
            bpy.data.meshes.remove(own)


def read(obj: Object, box: Group, members: list[Object], root: Object) -> tuple[Group, list[Primitive]] | None:
    """The box that suits the eight corners, and its planes moved with them. None if it is as it was found."""
    points = arrays.positions(obj.data) if isinstance(obj.data, Mesh) else ()
    if len(points) != len(_CORNERS):
        return None
    matrix, origin = matrix_within(obj, root), origin_of(root)
    corners, place = points @ matrix[:3, :3].T + matrix[:3, 3], box["center"] - origin
    found = _CORNERS @ _edges(box) + place
    if np.abs(corners - found).max() <= _ROUNDING * np.abs(found).max():
        return None
    center, edges = corners.mean(axis=0) + origin, _CORNERS.T @ corners / 2
    stretch, size = np.linalg.solve(_edges(box), edges), np.linalg.norm(edges, axis=1)
    faces = []
    for member in members:
        seen = (fitted := fitted_primitive(member)).extent
        middle = center + np.subtract(seen.origin, box["center"]) @ stretch
        faces.append(planes.read(member.data, fitted, middle, seen.axes @ stretch))
    axes = edges / size[:, None]
    kind = "box" if np.allclose(axes @ axes.T, np.eye(3), rtol=0, atol=1e-4) else "parallelepiped"
    return box | {"kind": kind, "center": center.tolist(), "axes": axes.tolist(), "size": size.tolist()}, faces


def _edges(box: Group) -> NDArray[np.float64]:
    return np.array(box["axes"]) * np.array(box["size"])[:, None]
