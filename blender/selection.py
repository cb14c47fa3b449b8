"""What is selected in an object, as rows of its capture."""

import numpy as np
from bpy.types import Mesh, Object
from numpy.typing import NDArray

from ..errors import PrimitivaError
from . import arrays
from .capture import keeps_topology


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
