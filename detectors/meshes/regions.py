"""The regions found so far on a mesh, and the moves that complete them."""

import numpy as np

from ..arrays import Floats, Ints
from ..fitting import refine
from ..grouping import members_by_label
from ..samples import thinned
from ..shapes.kinds import is_proper
from ..shapes.shape import PLANE, Shape
from .curved import SIGMAS, Surface
from .facets import FLAT, find_facets
from .finishing import distances
from .flats import plane_of
from .mesh import Mesh, sample_of
from .spreading import Chords, chords_of, flood

_NEVER_FLAT = 2.0  # no cosine reaches it
_DEPTH_MARGIN = 1.5


class Regions:
    """Shapes, and the label of each face. `smooth` is the cosine of the facet angle."""

    def __init__(self, mesh: Mesh, smooth: float) -> None:
        self.mesh, self.smooth = mesh, smooth
        self.labels = np.full(len(mesh.faces), -1, np.int32)
        self.shapes: list[Shape] = []
        self._depths: list[float] = []

    def add(self, chords: Chords, surface: Surface) -> None:
        self._give(chords, len(self.shapes), surface.members)
        self.shapes.append(surface.shape)
        self._depths.append(surface.depth)

    def add_planes(self, chords: Chords, planes: Ints) -> None:
        for i, facet in enumerate(planes.tolist()):
            self.add(chords, Surface(plane_of(self.mesh, chords.facets, facet), planes[i : i + 1], 0.0))

    def _give(self, chords: Chords, label: int, members: Ints) -> None:
        self.labels[chords.facets.faces.joined(members)], chords.free[members] = label, False

    def _borders(self) -> tuple[Ints, Ints]:
        """The labelled faces that have another label, or none, across a smooth edge, and the faces across."""
        mesh, labels = self.mesh, self.labels
        faces, sides = np.nonzero((mesh.neighbours >= 0) & (labels[mesh.neighbours] != labels[:, None]))
        across = mesh.neighbours[faces, sides]
        turns = np.einsum("ij,ij->i", mesh.normals[faces], mesh.normals[across])
        kept = (labels[faces] >= 0) & ((turns > self.smooth) | (mesh.areas[faces] * mesh.areas[across] == 0))
        return faces[kept], across[kept]

    def extend(self, chords: Chords, tolerance: float) -> None:
        """Let each shape take the free facets beside it that are chords of it, and no deeper than its own."""
        faces, across = self._borders()
        beside = chords.facets.of_face[across]
        owners = np.where(beside >= 0, self.labels[faces], -1).astype(np.int32)
        for label, edges in enumerate(members_by_label(owners, len(self.shapes))):
            if len(edges):
                shape, deepest = self.shapes[label], _DEPTH_MARGIN * self._depths[label] + tolerance
                reach = chords._replace(smooth=FLAT) if shape.kind == PLANE else chords
                if len(members := flood(reach, shape, beside[edges], deepest)[0]):
                    self._give(chords, label, members)

    def share_out(self, chords: Chords, slack: Floats, tolerance: float) -> None:
        """Dissolve the facets that lie wholly on several shapes, as the crown of a bent pipe does."""
        facets = chords.facets
        touched = np.unique(facets.links.owners()[~chords.free[facets.links.items]])
        suspects = touched[chords.free[touched] & (np.diff(facets.faces.starts)[touched] > 2)]
        if len(suspects):
            singles = find_facets(self.mesh, facets.faces.joined(suspects), slack, self.smooth, _NEVER_FLAT)
            self.extend(chords_of(self.mesh, singles, self.smooth), tolerance)
            missed = np.unique(facets.of_face[(self.labels < 0) & (self.mesh.areas > 0)])
            chords.free[np.setdiff1d(suspects, missed)] = False
            self.labels[np.isin(facets.of_face, missed)] = -1

    def merge(self, tolerance: float) -> None:
        """Join neighbours that are one surface, which a vertex out of place or a thin face had cut in two."""
        faces, across = self._borders()
        pairs = np.unique(np.column_stack([self.labels[faces], self.labels[across]]), axis=0)
        members, heirs = members_by_label(self.labels, len(self.shapes)), np.arange(len(self.shapes), dtype=np.int32)
        for pair in pairs[pairs[:, 0] < pairs[:, 1]]:
            small, large = sorted(heirs[pair].tolist(), key=lambda label: self.mesh.areas[members[label]].sum())
            if small != large and _may_be_one(self.shapes[small], self.shapes[large]):
                both = np.concatenate([members[large], members[small]])
                sample = sample_of(self.mesh, both, tolerance / SIGMAS)
                shape = refine(self.shapes[large], thinned(sample, 400), 4)[0]
                if is_proper(shape) and distances(shape, sample).max() <= tolerance:
                    self.shapes[large], members[large], heirs[heirs == small] = shape, both, large
        self.labels = np.append(heirs, -1).astype(np.int32)[self.labels]


def _may_be_one(a: Shape, b: Shape) -> bool:
    return a.kind == b.kind and (a.kind != PLANE or np.dot(a.axis, b.axis) > FLAT)
