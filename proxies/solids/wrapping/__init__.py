"""The skin of a scan that goes round its object: a Poisson surface through the points, labelled by their primitives."""

import numpy as np

from ....detectors.arrays import Floats
from ....detectors.model import Model
from ....detectors.shapes.surface import Surface
from ..skin import Skin
from .field import Lattice, indicator
from .labels import labelled
from .net import surface_net
from .orientation import oriented
from .surfels import surfels_of


def wrapped_skin(model: Model, points: Floats, normals: Floats | None, viewpoint: Floats | None) -> Skin | None:
    """Always closed; where the scan shows nothing, it is inferred. None if the points lie on no surface."""
    surfaces = [Surface.of(primitive) for primitive in model.primitives]
    surfels = surfels_of(points, model.labels, surfaces, model.noise)
    if surfels is None:
        return None
    outward = None if viewpoint is None else viewpoint - surfels.points
    surfels = oriented(surfels, outward if normals is None else normals[surfels.rows])
    lattice = Lattice.round(surfels)
    corners, quads = surface_net(indicator(surfels, lattice))
    if not len(quads):
        return None
    triangles = quads[:, [0, 1, 2, 0, 2, 3]].reshape(-1, 3)
    unlabelled = np.zeros(len(triangles), np.int32)
    slack = 1.5 * lattice.step + model.tolerance
    skin = Skin(lattice.points_at(corners), triangles, unlabelled, surfaces, unlabelled.astype(bool), slack)
    return labelled(skin, surfels, lattice.step)
