"""The regions found so far on a mesh, and the moves that complete them."""

import numpy as np

from ..arrays import Floats, Ints
from ..grouping import members_by_label
from ..shapes.shape import PLANE, Shape
from .curved import Surface
from .facets import FLAT, find_facets
from .flats import plane_of
from .mesh import Mesh
from .spreading import Chords, chords_of, flood

_NEVER_FLAT = 2.0  # no cosine reaches it
_DEPTH_MARGIN = 1.5


class Regions:
    """Shapes, and the label of each face. `smooth` is the cosine of the facet angle."""

    def __init__(self, mesh: Mesh, smooth: float) -> None:
        self.mesh, self.smooth = mesh, smooth
        self.labels = np.full(len(mesh.faces), -1, np.int32)
        self.shapes: list[Shape] = []
        self.depths: list[float] = []  # of each region's deepest facet
        self.leeways: list[float] = []  # how far off a rough region takes more faces; 0 for an exact one

    def add(self, chords: Chords, surface: Surface) -> None:
        self._give(chords, len(self.shapes), surface.members)
        self.shapes.append(surface.shape)
        self.depths.append(surface.depth)
        self.leeways.append(0.0)

    def add_planes(self, chords: Chords, planes: Ints) -> None:
        for i, facet in enumerate(planes.tolist()):
            self.add(chords, Surface(plane_of(self.mesh, chords.facets, facet), planes[i : i + 1], 0.0))

    def _give(self, chords: Chords, label: int, members: Ints) -> None:
        self.labels[chords.facets.faces.joined(members)], chords.free[members] = label, False

    def borders(self) -> tuple[Ints, Ints]:
        """The labelled faces that have another label, or none, across a smooth edge, and the faces across."""
        mesh, labels = self.mesh, self.labels
        faces, sides = np.nonzero((mesh.neighbours >= 0) & (labels[mesh.neighbours] != labels[:, None]))
        across = mesh.neighbours[faces, sides]
        turns = np.einsum("ij,ij->i", mesh.normals[faces], mesh.normals[across])
        kept = (labels[faces] >= 0) & ((turns > self.smooth) | (mesh.areas[faces] * mesh.areas[across] == 0))
        return faces[kept], across[kept]

    def extend(self, chords: Chords, tolerance: float) -> None:
        """Let each shape take the free facets beside it that are chords of it, and no deeper than its own."""
        faces, across = self.borders()
        beside = chords.facets.of_face[across]
        owners = np.where(beside >= 0, self.labels[faces], -1).astype(np.int32)
        for label, edges in enumerate(members_by_label(owners, len(self.shapes))):
            if len(edges):
                shape, leeway = self.shapes[label], self.leeways[label]
                reach = chords._replace(smooth=FLAT if shape.kind == PLANE else self.smooth, least_slack=leeway)
                deepest = _DEPTH_MARGIN * self.depths[label] + max(tolerance, leeway)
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
