"""A rough mesh that says which surface lies where."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ...detectors.arrays import Flags, Floats, Ints
from ...detectors.grouping import members_by_label
from ...detectors.meshes.topology import twin_edges
from ...detectors.shapes.surface import Surface
from .measures import area_vectors

FREE_FORM = -1


@dataclass
class Skin:
    """Triangles share their corners, have no T-junctions, and at most two meet at an edge. It may be open."""

    points: Floats  # (n, 3)
    triangles: Ints  # (m, 3), anticlockwise from outside
    labels: Ints  # (m,): index into `surfaces`, or FREE_FORM
    surfaces: list[Surface]
    inferred: Flags  # (m,): whether the input shows nothing there
    slack: float  # how far its points may be from where their surfaces really meet
    tolerance: float | None = None  # within which surfaces count as meeting, if that is finer than the detection's

    def corners_by_surface(self, chosen: Flags | bool = True) -> list[Ints]:
        labels = np.where(chosen, self.labels, FREE_FORM).astype(np.int32)
        return [np.unique(self.triangles[own]) for own in members_by_label(labels, len(self.surfaces))]

    def on_surfaces(self, chosen: Flags) -> "Skin":
        """With the corners of the chosen triangles moved onto their surfaces."""
        points = self.points.copy()
        for surface, corners in zip(self.surfaces, self.corners_by_surface(chosen), strict=True):
            points[corners] = surface.projected(points[corners])
        return replace(self, points=points)

    # These depend on the points and triangles only, so labels may be changed in place.
    @cached_property
    def _area_vectors(self) -> Floats:
        return area_vectors(self.points[self.triangles])

    @cached_property
    def areas(self) -> Floats:
        return np.linalg.norm(self._area_vectors, axis=1)

    @cached_property
    def normals(self) -> Floats:
        return self._area_vectors / self.areas[:, None].clip(np.finfo(float).tiny)

    @cached_property
    def centers(self) -> Floats:
        return self.points[self.triangles.T].mean(axis=0)

    @cached_property
    def diagonal(self) -> float:
        return float(np.linalg.norm(np.ptp(self.points, axis=0)))

    @cached_property
    def is_dense(self) -> bool:
        """Whether it is made of small triangles all over, as a scan is. Those of a CAD mesh are as large as can be."""
        return bool(self.areas[self.areas < 2 * self.slack**2].sum() > 0.9 * self.areas.sum())

    @cached_property
    def twins(self) -> Ints:
        """For edge 3 t + k, from corner k of triangle t to the next, the edge that runs back, or -1."""
        twins, starts = twin_edges(np.require(self.triangles, np.int32, "C"), self.normals), self.triangles.ravel()
        return np.where(starts[twins] == starts, np.int32(-1), twins)

    @cached_property
    def neighbours(self) -> Ints:
        """(m, 3): the triangle across each edge, or at a border the triangle itself."""
        return np.where(self.twins < 0, np.arange(len(self.twins), dtype=np.int32), self.twins).reshape(-1, 3) // 3
