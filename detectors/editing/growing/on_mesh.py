"""Picking and growing on a mesh, from face to face."""

import math
from typing import Any

import numpy as np

from ....errors import PrimitivaError
from ....progress import Progress
from ... import tree as trees
from ...arrays import Flags, Floats, Ints
from ...meshes.detection import recovered
from ...meshes.facets import Lists
from ...meshes.mesh import prepare, sample_of
from ...meshes.scans import is_scan
from ...meshes.topology import connected
from ...model import Primitive
from ...samples import Sample, thinned
from ...shapes.shape import Shape
from ..corrections import whole
from ..patches import face_errors
from ..solving import Fit
from ..source import Source, rows_where
from .ground import along_ray, distances_from, nearest

_BUCKET_FACES = 128
_EDGE = 1e-9  # of a triangle: a ray along the edge between two meets both


class MeshGround:
    def __init__(self, source: Source, options: dict[str, Any], progress: Progress) -> None:
        assert source.faces is not None
        progress(0.0, "Joining faces")
        if (mesh := prepare(source.points, source.faces)) is None:
            raise PrimitivaError("Cannot fit: no face has three finite corners and an area")
        self._source, self._mesh, self.placement = source, mesh, mesh.placement
        self.guide = recovered(mesh, options, progress)
        self.warp = float(is_scan(mesh, math.cos(math.radians(options["facet_angle"]))))
        self.usual = max(1.5 * self.guide.noise / mesh.placement.size / mesh.rounding, 2.0)
        self.rows = np.empty(len(mesh.faces), np.int32)
        self.rows[mesh.face_of[mesh.face_of >= 0]] = rows_where(mesh.face_of >= 0)
        self.owners = self.guide.labels[self.rows]

        faces, centers = np.arange(len(mesh.faces), dtype=np.int32), mesh.centers.copy()
        tree = trees.build(centers, faces, _BUCKET_FACES)
        starts = tree.start[trees.leaves_where(tree, np.zeros(len(tree.start), bool))]
        self._in_bucket = Lists(np.append(starts, len(faces)), faces)
        self._middles = np.add.reduceat(centers, starts) / np.diff(self._in_bucket.starts)[:, None]
        own = self._middles[self._in_bucket.owners()]
        reaches = np.max([distances_from(mesh.vertices[corner], own) for corner in mesh.faces[faces].T], axis=0)
        self._radii = np.maximum.reduceat(reaches, starts)

    def hit(self, origin: Floats, direction: Floats) -> tuple[int, Floats] | None:
        """By Cramer's rule, on the faces whose buckets the ray passes through."""
        faces = self._in_bucket.joined(np.flatnonzero(along_ray(self._middles, origin, direction)[1] <= self._radii))
        a, b, c = self._mesh.vertices[self._mesh.faces[faces].T]
        normals, swing = np.cross(b - a, c - a), np.cross(origin - a, direction)
        with np.errstate(divide="ignore", invalid="ignore"):
            depths, u, v = np.einsum("kij,kij->ki", [origin - a, c - a, a - b], [normals, swing, swing]) / -(
                normals @ direction
            )
            depths[~((np.minimum(u, v) >= -_EDGE) & (u + v <= 1 + _EDGE) & (depths > 0))] = np.inf
        if depths.min(initial=np.inf) == np.inf:
            return None
        return int(faces[depths.argmin()]), origin + depths.min() * direction

    def around(self, element: int, place: Floats, radius: float, fewest: int) -> Ints:
        """Those that face the same way, so that the far side of a wall is not among them."""
        mesh = self._mesh
        reach = max(radius, math.sqrt(fewest * mesh.areas[element]))
        faces = self._in_bucket.joined(np.flatnonzero(distances_from(self._middles, place) <= reach + self._radii))
        faces = faces[mesh.normals[faces] @ mesh.normals[element] > -0.2]
        distances = distances_from(mesh.centers[faces], place) * (faces != element)
        return nearest(faces, distances, radius, fewest)

    def about(self, seeds: Ints) -> "MeshGround":  # noqa: ARG002
        return self

    def sample(self, elements: Ints, most: int) -> Sample:
        return thinned(sample_of(self._mesh, elements[:: len(elements) // (2 * most) + 1]), most)

    def spread(self, shape: Shape, band: float, seeds: Ints, most: int, is_open: Flags) -> Ints:
        mesh = self._mesh
        away = distances_from(self._middles, mesh.centers[seeds[0]])
        order = np.argsort(away - self._radii, kind="stable")
        enough = np.searchsorted(np.cumsum(np.diff(self._in_bucket.starts)[order]), 8 * most)
        faces = np.union1d(self._in_bucket.joined(order[: enough + 1]), seeds)
        faces = faces[is_open[self.owners[faces]]]
        faces = faces[face_errors(mesh, shape, faces) <= band]
        places = np.full(len(mesh.faces) + 1, -1, np.int32)
        places[faces] = np.arange(len(faces))
        across = places[mesh.neighbours[faces]].ravel()
        pieces = connected(len(faces), rows_where(across >= 0) // 3, across[across >= 0])
        faces = faces[np.isin(pieces, pieces[places[seeds][places[seeds] >= 0]])]
        return nearest(faces, distances_from(mesh.centers[faces], mesh.centers[seeds[0]]) + 1, 0.0, most)

    def finish(self, fit: Fit, band: float, elements: Ints, is_open: Flags) -> tuple[Primitive, Ints]:  # noqa: ARG002
        taken = np.zeros(len(self._mesh.faces) + 1, bool)
        taken[elements] = True
        rows = rows_where(taken[self._mesh.face_of])
        return whole(self._source, rows, fit.shape.kind), rows
