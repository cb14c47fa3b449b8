"""Some rows of the input, prepared as the detector would prepare the whole: to be fitted, judged and described."""

import math
from collections.abc import Iterator
from typing import Protocol

import numpy as np

from ...errors import PrimitivaError
from ...options import DETECT, resolve
from ...progress import silent
from .. import cloud as clouds
from ..arrays import Flags, Floats, Ints
from ..flooding import FREE, draw
from ..grouping import members_by_label
from ..meshes import finishing, tessellation
from ..meshes import mesh as meshes
from ..meshes.scans import is_scan
from ..model import Primitive
from ..points import outward_of
from ..regions import Region, Segmentation
from ..reporting import described
from ..samples import Sample, thinned
from ..seeds import FEWEST_POINTS, flattest_first
from ..shapes.shape import Shape
from ..shapes.surface import slopes
from ..survey import survey
from ..tree import descend
from ..working import Placement, distinct_rows
from .source import Source, rows_where

MOST_FITTED = 10_000
_FEW_VERTICES = 100  # too few to measure noise by
_SQUARE = math.cos(math.radians(50))  # a face at a steeper angle is a cap, though its corners lie on the shape
_PROPOSALS = 4
_BLOCK = 4096  # points that walk down the tree together, while they are in the cache


class Patch(Protocol):
    """Shapes are in its own working coordinates. `chosen` has a flag for each of its rows."""

    rows: Ints
    placement: Placement
    warp: float
    weights: Floats  # of the rows; they add up to 1

    def sample(self, chosen: Flags, most: int) -> Sample: ...

    def errors(self, shape: Shape, some: slice = ...) -> Floats:
        """How far the rows are from the shape, where 1 is the expected noise."""

    def proposals(self) -> Iterator[Shape]:
        """Shapes that parts of it are known to lie on."""

    def describe(self, shape: Shape, scatter: float, chosen: Flags) -> Primitive: ...


def patch_of(source: Source, rows: Ints) -> Patch:
    corners = source.corners(rows)
    if not np.isfinite(corners).all():
        finite = np.isfinite(corners).all(axis=(1, 2))
        rows, corners = rows[finite], corners[finite]
    if source.faces is None:
        normals = None if source.normals is None else source.normals[rows]
        return _Scanned(rows, Source(corners[:, 0], None, normals, source.viewpoint))
    mesh = meshes.prepare(source.points, source.faces[rows])
    if mesh is None:
        raise PrimitivaError("Cannot fit: none of these faces has three finite corners and an area")
    rows, faces = rows[mesh.face_of >= 0], mesh.face_of[mesh.face_of >= 0]
    options = resolve(DETECT, {})
    if len(mesh.vertices) < _FEW_VERTICES or not is_scan(mesh, math.cos(math.radians(options["facet_angle"]))):
        modelled = _Modelled(rows, mesh, faces, *tessellation.propose_faces(mesh, options, silent))
        if len(mesh.vertices) < _FEW_VERTICES or modelled.explained > 0.5:
            return modelled
    points = mesh.vertices * mesh.placement.size + mesh.placement[:3]
    normals = meshes.vertex_normals(mesh.faces, mesh.normals, len(points)).T
    return _Scanned(rows, Source(points, mesh.faces[faces], normals))


class _Scanned:
    """Points, or the vertices of a scanned mesh. `own` has the rows and nothing else."""

    def __init__(self, rows: Ints, own: Source) -> None:
        points = np.ascontiguousarray(own.points)
        distinct = distinct_rows(points) if len(points) else rows
        if len(distinct) < FEWEST_POINTS:
            raise PrimitivaError(f"Cannot fit {len(distinct)} distinct points: a surface needs {FEWEST_POINTS}")
        self._prepared = prepared = clouds.prepare(points, distinct, own.viewpoint)
        cloud, self._own = prepared.cloud, own
        self._trust = survey(cloud, flattest_first(cloud))
        self.rows, self.placement, self.warp = rows, prepared.placement, self._trust.warp
        self.weights = np.full(len(rows), 1 / len(rows))
        self._working = (points - self.placement[:3]) / self.placement.size
        self._noise = cloud.noise[cells_of(prepared, points)]

    def _members(self, chosen: Flags) -> Ints:
        if (faces := self._own.faces) is not None:
            chosen = np.bincount(faces[chosen].ravel(), minlength=len(self._working)) > 0
        members = rows_where(chosen[self._prepared.sources])
        if len(members) < FEWEST_POINTS:
            raise PrimitivaError(f"Cannot fit {len(members)} distinct points: a surface needs {FEWEST_POINTS}")
        return members

    def sample(self, chosen: Flags, most: int) -> Sample:
        return draw(self._prepared.cloud, self._members(chosen), most)

    def errors(self, shape: Shape, some: slice = slice(None)) -> Floats:
        if (faces := self._own.faces) is None:
            return np.abs(slopes(shape, self._working[some])[0]) / self._noise[some]
        corners = faces[some].ravel()  # as in detection, a face goes with two of its corners
        return np.median((np.abs(slopes(shape, self._working[corners])[0]) / self._noise[corners]).reshape(-1, 3), 1)

    def proposals(self) -> Iterator[Shape]:
        return iter(())

    def describe(self, shape: Shape, scatter: float, chosen: Flags) -> Primitive:
        prepared, own, members = self._prepared, self._own, self._members(chosen)
        segmentation, region = Segmentation(prepared.cloud, self._trust), Region(shape, scatter)
        sample = draw(prepared.cloud, members, MOST_FITTED)
        outward = outward_of(prepared, own.points, own.normals, own.viewpoint)
        primitive = described(segmentation, region, members, sample, scatter, self.placement, outward)[0]
        corners = chosen if own.faces is None else np.unique(own.faces[chosen])
        distances = np.abs(slopes(shape, self._working[corners])[0]) * self.placement.size
        primitive.rms_error, primitive.max_error = math.sqrt(np.square(distances).mean()), float(distances.max())
        band = self._trust.outer_band(region) * self._noise[corners].mean() * self.placement.size
        primitive.tolerance = max(float(band), 3 * primitive.rms_error)
        return primitive


class _Modelled:
    """Faces whose vertices lie on their surfaces. `labels` and `shapes` are what the detector sees in them."""

    warp = 0.0

    def __init__(self, rows: Ints, mesh: meshes.Mesh, faces: Ints, labels: Ints, shapes: list[Shape]) -> None:
        self.rows, self.placement, self._mesh, self._faces, self._shapes = rows, mesh.placement, mesh, faces, shapes
        # Neither a few large faces nor many small ones should outvote the rest.
        self.weights = (mesh.areas[faces] / mesh.areas[faces].sum() + 1 / len(faces)) / 2
        self._shares = np.bincount(labels[faces] - FREE, self.weights, len(shapes) + 1)[1:]
        self.explained = float(self._shares.sum())
        self._ideal = mesh._replace(vertices=_off_chords(mesh, labels, shapes))

    def sample(self, chosen: Flags, most: int) -> Sample:
        return thinned(meshes.sample_of(self._ideal, self._faces[chosen]), most)

    def errors(self, shape: Shape, some: slice = slice(None)) -> Floats:
        return face_errors(self._ideal, shape, self._faces[some])

    def proposals(self) -> Iterator[Shape]:
        return (self._shapes[label] for label in np.argsort(-self._shares, kind="stable")[:_PROPOSALS])

    def describe(self, shape: Shape, scatter: float, chosen: Flags) -> Primitive:  # noqa: ARG002
        mesh, faces = self._mesh, np.unique(self._faces[chosen])
        labels = np.full(len(mesh.faces), FREE, np.int32)
        labels[faces] = 0
        sample = meshes.sample_of(mesh, faces)
        return finishing.described(mesh, labels, faces, shape, sample, self.sample(chosen, MOST_FITTED))[0]


def cells_of(prepared: clouds.Prepared, points: Floats) -> Ints:
    """The cell of each of these input points."""
    nodes, (*middle, size) = np.zeros(len(points), np.int32), prepared.placement
    for start in range(0, len(points), _BLOCK):
        descend(prepared.tree, (points[start : start + _BLOCK] - middle) / size, nodes[start : start + _BLOCK])
    return prepared.tree.place[nodes]


def face_errors(mesh: meshes.Mesh, shape: Shape, faces: Ints) -> Floats:
    """How far each face's corners are from the shape, in roundings."""
    errors = np.abs(slopes(shape, mesh.vertices[mesh.faces[faces].ravel()])[0]).reshape(-1, 3).max(axis=1)
    depths, normals = slopes(shape, mesh.centers[faces])
    across = np.abs(np.einsum("ij,ij->i", normals, mesh.normals[faces])) < _SQUARE
    errors += np.where(across & (mesh.areas[faces] > 0), np.abs(depths) + np.sqrt(mesh.areas[faces]), 0.0)
    return errors / mesh.rounding


def _off_chords(mesh: meshes.Mesh, labels: Ints, shapes: list[Shape]) -> Floats:
    """The vertices, with those that only subdivide a facet lifted onto its curved surface."""
    vertices = mesh.vertices.copy()
    for shape, faces in zip(shapes, members_by_label(labels, len(shapes)), strict=True):
        own = np.unique(mesh.faces[faces])
        (distances, normals), exact = slopes(shape, mesh.vertices[own]), meshes.exact_tolerance(mesh)
        if len(own) and finishing.has_chords(shape, np.abs(distances), exact):
            vertices[own] -= np.where(np.abs(distances) > exact, distances, 0.0)[:, None] * normals
    return vertices
