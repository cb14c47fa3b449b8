"""Triangles as flat faces: the form in which any face can be written."""

from collections.abc import Iterator

import numpy as np
from OCP.Geom import Geom_Plane
from OCP.gp import gp_Dir, gp_Pnt
from OCP.TopoDS import TopoDS_Face

from ...detectors.arrays import Floats, Ints
from ...proxies.solids.measures import area_vectors, areas
from .borders import Borders
from .kernel import face_on

_ROUNDS = 20


def facets(points: Floats, triangles: Ints, borders: Borders) -> Iterator[TopoDS_Face]:
    for triangle, normal in zip(triangles.tolist(), area_vectors(points[triangles]), strict=True):
        plane = Geom_Plane(gp_Pnt(*points[triangle[0]]), gp_Dir(*normal / np.linalg.norm(normal)))
        yield face_on(plane, [borders.polygon(triangle)])


def spread(points: Floats, triangles: Ints, least: float) -> Floats:
    """The points, with those of triangles that are thinner than `least` moved by a few times that."""
    points, random = points.copy(), np.random.default_rng(0)
    for _ in range(_ROUNDS):
        corners = points[triangles]
        longest = np.linalg.norm(corners - np.roll(corners, 1, axis=1), axis=2).max(axis=1)
        thin = np.unique(triangles[2 * areas(corners) <= least * longest])
        if not len(thin):
            break
        points[thin] += random.normal(scale=2 * least, size=(len(thin), 3))
    return points
