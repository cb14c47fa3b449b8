"""A detection and the points that it was made from, as the arrangement needs them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.spatial import KDTree

from ....detectors.arrays import Flags, Floats, Ints
from ....detectors.grouping import members_by_label
from ....detectors.meshes.topology import connected
from ....detectors.model import Model
from ....detectors.shapes.surface import Surface
from .outlines import NOTHING, Outline, outlines_of

_MOST_POINTS, _MOST_VOTERS = 100_000, 500
_MOST_PROBES, _NEIGHBOURS = 2000, 16
_MOST_FACING_IN = 0.8
_FEWEST_PROBES = 3  # at which two primitives must touch


@dataclass
class Scan:
    model: Model
    points: Floats  # finite, and not too many
    labels: Ints
    outward: Floats | None  # for each point, a direction into the air
    gap: float  # how far short of its neighbours an outline may stop

    @classmethod
    def of_cloud(cls, model: Model, points: Floats, normals: Floats | None, viewpoint: Floats | None) -> "Scan":
        rows = np.flatnonzero(np.isfinite(points).all(axis=1))
        if len(rows) > _MOST_POINTS:
            rows = np.sort(np.random.default_rng(0).choice(rows, _MOST_POINTS, replace=False))
        outward = None if viewpoint is None else viewpoint - points[rows]
        gap = 2 * (model.spacing + model.tolerance)
        return cls(model, points[rows], model.labels[rows], outward if normals is None else normals[rows], gap)

    @cached_property
    def surfaces(self) -> list[Surface]:
        return [Surface.of(primitive) for primitive in self.model.primitives]

    @cached_property
    def outlines(self) -> list[Outline]:
        return outlines_of(self.model.primitives, self._tree, self.labels)

    @cached_property
    def touching(self) -> Flags:
        """For each pair of primitives."""
        count = len(self.outlines)
        probes = np.array([np.bincount(one.beyond[one.beyond >= 0], minlength=count) for one in self.outlines])
        return probes + probes.T >= _FEWEST_PROBES

    @cached_property
    def islands(self) -> Flags:
        """A row for each set of primitives that touch each other."""
        roots = connected(len(self.outlines), *np.nonzero(self.touching))
        return np.unique(roots)[:, None] == roots

    @cached_property
    def open_share(self) -> float:
        """How much of the outlines' length has nothing beyond it."""
        lengths = np.array([outline.length for outline in self.outlines])
        shares = [np.mean(outline.beyond == NOTHING) for outline in self.outlines]
        return float(lengths @ shares / lengths.sum()) if lengths.any() else 0.0

    @cached_property
    def planar_share(self) -> float:
        """How much of the scanned area is in planes. Points that are much sparser than the primitives' are strays."""
        probes = slice(None, None, len(self.points) // _MOST_PROBES + 1)
        areas = self._tree.query(self.points[probes], [min(_NEIGHBOURS, len(self.points))])[0][:, 0] ** 2
        labels = self.labels[probes]
        if not areas[labels >= 0].any():
            return 0.0
        widest = np.quantile(areas[labels >= 0], 0.9)
        areas = np.where((labels < 0) & (areas > 2 * widest), 0, areas.clip(max=widest))
        is_plane = np.array([surface.kind == "plane" for surface in self.surfaces] + [False])
        return float(areas @ is_plane[labels] / areas.sum().clip(np.finfo(float).tiny))

    @property
    def is_seen_from_within(self) -> bool:
        if self.outward is None or not len(self.points):
            return False
        cosines = ((self.points - np.median(self.points, axis=0)) * np.nan_to_num(self.outward)).sum(axis=1)
        return bool(np.mean(cosines < 0) > _MOST_FACING_IN)

    @cached_property
    def _tree(self) -> KDTree:
        return KDTree(self.points, balanced_tree=False, compact_nodes=False)

    @cached_property
    def votes(self) -> Floats:
        """For each primitive, from 1 if all its points have the air where its distance grows to -1 if none has."""
        votes = np.zeros(len(self.surfaces))
        for index, own in enumerate(members_by_label(self.labels, len(votes))):
            if self.outward is not None and len(some := own[:: len(own) // _MOST_VOTERS + 1]):
                cosines = (self.surfaces[index].slopes(self.points[some])[1] * self.outward[some]).sum(axis=1)
                votes[index] = np.sign(np.nan_to_num(cosines)).mean()
        return votes
