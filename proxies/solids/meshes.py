"""The skin of a mesh is the mesh itself, welded and wound one way."""

import numpy as np

from ...detectors.arrays import Floats, Ints
from ...detectors.meshes.mesh import prepare
from ...detectors.meshes.topology import connected, numbered
from ...detectors.model import Model
from ...detectors.shapes.surface import Surface
from .layout import next_edges
from .skin import FREE_FORM, Skin

_SLACK = 0.003, 0.015  # the least and the most, of the diagonal


def mesh_skin(model: Model, points: Floats, faces: Ints) -> Skin | None:
    mesh = prepare(points, faces)
    if mesh is None:
        return None
    labels = np.full(len(mesh.faces), FREE_FORM, np.int32)
    labels[mesh.face_of[mesh.face_of >= 0]] = model.labels[mesh.face_of >= 0]
    vertices = mesh.vertices * mesh.placement.size + mesh.placement[:3]
    surfaces = [Surface.of(primitive) for primitive in model.primitives]
    skin = Skin(vertices, mesh.faces, labels, surfaces, np.zeros(len(labels), bool), 0.0)
    skin.slack = float(np.clip(model.spacing, *np.multiply(_SLACK, skin.diagonal))) + model.tolerance
    return without_pinches(skin)


def without_pinches(skin: Skin) -> Skin:
    """Each fan of triangles about a vertex gets a vertex of its own."""
    edges = np.flatnonzero(skin.twins >= 0).astype(np.int32)
    fans = numbered(connected(len(skin.twins), edges, next_edges(skin.twins[edges])))
    points = np.empty((fans.max() + 1, 3))
    points[fans] = skin.points[skin.triangles.ravel()]
    return Skin(points, fans.reshape(-1, 3), skin.labels, skin.surfaces, skin.inferred, skin.slack)
