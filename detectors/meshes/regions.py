"""The regions found so far on a mesh, and the moves that complete them."""

import numpy as np

from ..arrays import Flags, Floats, Ints
from ..grouping import members_by_label
from ..shapes.shape import CONE, PLANE, Shape
from .curved import Surface
from .facets import FLAT, find_facets
from .flats import plane_of
from .mesh import Mesh
from .spreading import Chords, chords_of, flood
from .topology import connected

_NEVER_FLAT = 2.0  # no cosine reaches it
_ANY_ANGLE = -2.0
_SLIVER_ROUNDS = 8
_DEPTH_MARGIN = 1.5
_MOST_RINGS = 6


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

    def borders(self, smooth: float) -> tuple[Ints, Ints]:
        """The labelled faces that have another label, or none, across an edge this smooth, and the faces across."""
        mesh, labels = self.mesh, self.labels
        faces, sides = np.nonzero((mesh.neighbours >= 0) & (labels[mesh.neighbours] != labels[:, None]))
        across = mesh.neighbours[faces, sides]
        turns = np.einsum("ij,ij->i", mesh.normals[faces], mesh.normals[across])
        kept = (labels[faces] >= 0) & ((turns > smooth) | (mesh.areas[faces] * mesh.areas[across] == 0))
        return faces[kept], across[kept]

    def extend(self, chords: Chords, tolerance: float) -> None:
        """Let each shape take the free facets beside it that are chords of it, and no deeper than its own."""
        self._spread(chords, tolerance, chords.free)

    def take_slivers(self, chords: Chords, tolerance: float) -> None:
        """A thin triangle with its corners on a curved shape may stand at any angle to it."""
        at_any_angle = chords._replace(smooth=_ANY_ANGLE, free=chords.free & (np.diff(chords.facets.faces.starts) == 1))
        for _ in range(_SLIVER_ROUNDS):
            if not self._spread(at_any_angle, tolerance, chords.free):
                break

    def _spread(self, chords: Chords, tolerance: float, free: Flags) -> bool:
        """Returns whether any facet was taken, and takes those from `free` too."""
        faces, across = self.borders(chords.smooth)
        beside, before = chords.facets.of_face[across], np.count_nonzero(free)
        owners = np.where((beside >= 0) & chords.free[beside], self.labels[faces], -1).astype(np.int32)
        for label, edges in enumerate(members_by_label(owners, len(self.shapes))):
            if len(edges):
                shape, leeway = self.shapes[label], self.leeways[label]
                reach = chords._replace(smooth=FLAT if shape.kind == PLANE else chords.smooth, least_slack=leeway)
                deepest = _DEPTH_MARGIN * self.depths[label] + max(tolerance, leeway)
                if len(members := flood(reach, shape, beside[edges], deepest)[0]):
                    self._give(chords, label, members)
                    free[members] = False
        return np.count_nonzero(free) < before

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

    def free_rings(self) -> None:
        """Every ring of a turned free-form surface is a cone. Free the long smooth runs of cones of like size."""
        faces, across = self.borders(self.smooth)
        own, other = self.labels[faces], self.labels[across]
        is_cone = np.array([shape.kind == CONE for shape in self.shapes] + [False])
        areas = np.roll(np.bincount(self.labels + 1, self.mesh.areas, len(is_cone)), -1)
        alike = is_cone[own] & is_cone[other] & (np.abs(areas[own] - areas[other]) < 0.6 * (areas[own] + areas[other]))
        runs = connected(len(is_cone), own[alike], other[alike])
        self.labels[(np.bincount(runs)[runs] > _MOST_RINGS)[self.labels]] = -1
