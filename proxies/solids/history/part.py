"""A solid's faces, as the search for its history needs them."""

from dataclasses import dataclass

import numpy as np

from ....detectors.arrays import Floats, Ints
from ....detectors.shapes.surface import Surface
from ..measures import areas
from ..solid import Solid

_FINEST = 1e-4  # of the diagonal


@dataclass(frozen=True, eq=False)
class Patch:
    """One face that lies on a primitive."""

    surface: Surface
    corners: Floats  # (m, 3, 3), of its triangles
    points: Floats  # its vertices, and those along its edges
    normals: Floats  # at a few of the points
    probed: Floats  # those few
    area: float
    sag: float  # how far its triangles stray from the surface
    neighbours: set[int]

    @property
    def axis(self) -> Floats:
        """A plane's normal, or the axis of a curved surface."""
        return np.array(self.surface.shape.axis)

    @property
    def origin(self) -> Floats:
        return np.array(self.surface.shape.origin)


@dataclass(frozen=True, eq=False)
class Part:
    solid: Solid
    patches: dict[int, Patch]  # by the number of the face, largest first
    free_form: Floats  # (m, 3, 3), the triangles of the other faces
    center: Floats
    size: float
    tolerance: float  # what is nearer than this is in one place

    @classmethod
    def of(cls, solid: Solid) -> "Part":
        corners, owners = solid.vertices[solid.triangles], solid.face_of_triangle
        exact = [number for number, face in enumerate(solid.faces) if face.kind != "free_form"]
        patches = {number: _patch(solid, number, solid.triangles[owners == number]) for number in exact}
        patches = dict(sorted(patches.items(), key=lambda item: -item[1].area))
        size = float(np.linalg.norm(np.ptp(solid.vertices, axis=0)))
        tolerance = max(solid.model.tolerance, solid.tolerance, _FINEST * size)
        return cls(solid, patches, corners[~np.isin(owners, exact)], solid.vertices.mean(axis=0), size, tolerance)


def _patch(solid: Solid, number: int, triangles: Ints) -> Patch:
    face, corners = solid.faces[number], solid.vertices[triangles]
    surface = Surface.new(face.kind, face.parameters)
    edges = [solid.edges[edge] for loop in face.loops for edge, _ in loop]
    points = np.concatenate([solid.vertices[np.unique(triangles)], *(edge.points for edge in edges)])
    probed = corners.mean(axis=1)[:: 1 + len(corners) // 16]
    between = np.concatenate([corners.mean(axis=1), *((corners + np.roll(corners, 1, axis=1)) / 2).swapaxes(0, 1)])
    sag = float(np.abs(surface.slopes(between)[0]).max())
    neighbours = {other for edge in edges for other in edge.faces}
    return Patch(surface, corners, points, surface.slopes(probed)[1], probed, areas(corners).sum(), sag, neighbours)
