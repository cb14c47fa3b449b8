"""What is selected in an object, as rows of its capture."""

import numpy as np
from bpy.types import Mesh, Object, PointCloud
from numpy.typing import NDArray

from ..errors import PrimitivaError
from . import arrays
from .capture import keeps_topology
from .dots import LABEL


def selected_rows(source: Object) -> NDArray[np.intp]:
    """The selected triangles of a mesh, or points of a cloud. Edit Mode must have been left."""
    data = source.data
    has_faces = isinstance(data, Mesh) and len(data.polygons) > 0
    name = ".select_poly" if has_faces else ".select_vert" if isinstance(data, Mesh) else ".selection"
    if name not in data.attributes:  # a mesh drops it when nothing is selected, and a cloud when all is
        return np.arange(0 if isinstance(data, Mesh) else len(data.points))
    flags = arrays.read_attribute(data, name) > 0
    if flags.any() and not flags.all() and not keeps_topology(source):
        raise PrimitivaError(f"The modifiers of {source.name} change which points it has; apply them, or select all")
    return np.flatnonzero(flags[arrays.triangle_polygons(data)] if has_faces else flags)


def select_labelled(data: Mesh | PointCloud, ids: list[int]) -> bool:
    """Select the faces or points of these primitives, and nothing else. Returns whether they are faces."""
    if LABEL not in data.attributes:
        raise PrimitivaError(f"{data.name} has lost its attribute {LABEL}; detect again")
    flags = points = np.isin(arrays.read_attribute(data, LABEL), ids)
    if isinstance(data, PointCloud):
        arrays.write_attribute(data, ".selection", "BOOLEAN", "POINT", flags)
        return False
    if has_faces := len(data.polygons) > 0:
        shape, points = arrays.Polygons.of_mesh(data), np.zeros(len(data.vertices), bool)
        points[shape.corners[np.repeat(flags, shape.sizes)]] = True
        edges = np.zeros(len(data.edges), bool)
        edges[arrays.read_attribute(data, ".corner_edge")[np.repeat(flags, shape.sizes)]] = True
        arrays.write_attribute(data, ".select_edge", "BOOLEAN", "EDGE", edges)
        arrays.write_attribute(data, ".select_poly", "BOOLEAN", "FACE", flags)
    arrays.write_attribute(data, ".select_vert", "BOOLEAN", "POINT", points)
    return has_faces
