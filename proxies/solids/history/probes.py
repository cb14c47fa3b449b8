"""Points that are surely inside a part or surely outside it. A history must agree on every one."""

import numpy as np
from manifold3d import Manifold, Mesh64
from scipy.spatial import KDTree

from ....detectors.arrays import Flags, Floats
from ..measures import area_vectors, areas, principal_axes
from .part import Part

_BY_AREA, _ON_EACH_FACE, _IN_THE_VOLUME = 2500, 12, 3000
_FREE_FORM_SLACK = 0.003  # of the size: how near a history must pass to a free-form face


class Prober:
    def __init__(self, part: Part) -> None:
        self.part, self.random = part, np.random.default_rng(0)
        self.body = Manifold(Mesh64(part.solid.vertices - part.center, part.solid.triangles.astype(np.uint64)))
        self.slack = max(part.tolerance, _FREE_FORM_SLACK * part.size)
        count = int(8 * areas(part.free_form).sum() / self.slack**2)
        self.free_form = KDTree(np.concatenate([*part.free_form, self._scattered(part.free_form, count)[0]]))

    def first(self) -> Floats:
        """To both sides of every face, and throughout the bounds."""
        part = self.part
        vertices, total = part.solid.vertices, sum(patch.area for patch in part.patches.values())
        axes = principal_axes(vertices)
        local = (vertices - part.center) @ axes.T
        found = [self.random.uniform(local.min(axis=0), local.max(axis=0), (_IN_THE_VOLUME, 3)) @ axes + part.center]
        for patch in part.patches.values():
            points, normals = self._scattered(patch.corners, _ON_EACH_FACE + int(_BY_AREA * patch.area / total))
            found += _astride(patch.surface.projected(points), normals, part.tolerance + patch.sag)
        found += _astride(*self._scattered(part.free_form, 2 * len(part.free_form)), self.slack)
        return self._sure(np.concatenate(found))

    def around(self, corners: Floats) -> Floats:
        """To both sides of a replay's triangles, where it would show a face that the part does not have."""
        corners = corners[areas(corners) > self.part.tolerance**2]
        points, normals = self._scattered(corners, _BY_AREA)
        few = corners[:: 1 + len(corners) // (2 * _BY_AREA)]
        points = np.concatenate([points, few.mean(axis=1)])
        normals = np.concatenate([normals, area_vectors(few) / areas(few)[:, None]])
        return self._sure(np.concatenate(_astride(points, normals, self.part.tolerance)))

    def inside(self, points: Floats, body: Manifold | None = None) -> Flags:
        """Whether points are in the part, or in another body that is centred as it is."""
        return np.asarray((self.body if body is None else body).winding_number(points - self.part.center)) > 0

    def _sure(self, points: Floats) -> Floats:
        """Those clear of every whole surface, on which neither tessellation nor rounding can change the answer."""
        for patch in self.part.patches.values():
            points = points[np.abs(patch.surface.slopes(points)[0]) > self.part.tolerance + patch.sag]
        return points[np.isinf(self.free_form.query(points, distance_upper_bound=self.slack)[0])]

    def _scattered(self, corners: Floats, count: int) -> tuple[Floats, Floats]:
        """Points on triangles, evenly by area, and the normals there."""
        reached = areas(corners).cumsum()
        chosen = corners[np.searchsorted(reached, (np.arange(count) + 0.5) / max(count, 1) * reached[-1:].sum())]
        points = np.einsum("ij,ijk->ik", self.random.dirichlet(np.ones(3), count), chosen)
        return points, area_vectors(chosen) / areas(chosen)[:, None]


def _astride(points: Floats, normals: Floats, margin: float) -> list[Floats]:
    return [points + side * margin * normals for side in (-1.5, 1.5)]
