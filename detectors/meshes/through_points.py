"""Detection on a mesh by the point detector: on a scan's vertices, or on points drawn from the faces."""

import math
from dataclasses import replace
from typing import Any

import numpy as np

from ...progress import Progress
from ..arrays import Floats, Ints
from ..drawing import drawn
from ..grouping import members_by_label
from ..model import Model, Primitive
from ..points import detect_in_points
from .finishing import FREE_FORM, on_input_faces
from .mesh import Mesh, edge_vectors, vertex_normals
from .topology import connected

_DRAWN_POINTS = 150_000
_FEW_VERTICES = 20_000
_CLEANING_ROUNDS = 3
_MAIN_PIECE = 0.7
_MOST_ROUGHNESS = 0.01  # RMS error over width
_MOST_PLIANT_ROUGHNESS = 0.003  # for the kinds that can follow almost any patch


def detect_on_vertices(mesh: Mesh, options: dict[str, Any], progress: Progress) -> Model:
    """A face takes the label that two of its corners have."""
    points, normals = mesh.vertices, vertex_normals(mesh.faces, mesh.normals, len(mesh.vertices)).T
    if len(points) < _FEW_VERTICES:  # or the point detector's cells would be wider than the narrow faces
        points, normals = np.vstack([points, mesh.centers]), np.vstack([normals, mesh.normals])
    model = detect_in_points(_placed(mesh, points), normals, None, options, progress)
    labels = _majority(model.labels[mesh.faces], np.full(len(mesh.faces), -1, np.int32))
    if not options["tolerance"]:
        for primitive, faces in zip(model.primitives, members_by_label(labels, len(model.primitives)), strict=True):
            if len(faces) and (_is_free_form(mesh, faces, primitive) or _is_scattered(mesh, faces, primitive)):
                labels[faces] = -1
    return _on_faces(mesh, model, labels, options)


def detect_on_samples(mesh: Mesh, options: dict[str, Any], progress: Progress) -> Model:
    """A face takes the label that most of its centre and the points drawn from it have."""
    places, picked, _ = drawn(mesh.vertices, mesh.faces, _DRAWN_POINTS, np.random.default_rng(options["seed"]))
    sources = np.concatenate([picked, np.arange(len(mesh.faces))])
    tolerance = options["tolerance"] or _chord_error(mesh, options["facet_angle"]) * mesh.placement.size
    points = _placed(mesh, np.vstack([places, mesh.centers]))
    model = detect_in_points(points, mesh.normals[sources], None, options | {"tolerance": tolerance}, progress)
    return _on_faces(mesh, model, _commonest(sources, model.labels, len(mesh.faces)), options)


def _is_free_form(mesh: Mesh, faces: Ints, primitive: Primitive) -> bool:
    """Whether a fit is rough for its size, and rougher than the noise that shows in the turns from face to face."""
    error = primitive.rms_error / mesh.placement.size
    most = _MOST_PLIANT_ROUGHNESS if primitive.kind in ("torus", "ellipsoid") else _MOST_ROUGHNESS
    if error < most * math.sqrt(mesh.areas[faces].sum()):
        return False
    turns = np.linalg.norm(mesh.normals[faces] - mesh.normals[mesh.neighbours[faces, 0]], axis=1)
    return bool(error > np.median(turns * np.sqrt(mesh.areas[faces])))


def _is_scattered(mesh: Mesh, faces: Ints, primitive: Primitive) -> bool:
    """Whether a doubly curved shape only strings separate pieces together, as a sphere does both rims of a hub."""
    if primitive.kind not in ("sphere", "torus", "ellipsoid"):
        return False
    corners = mesh.faces[faces]
    pieces = connected(len(mesh.vertices), corners[:, :2].ravel(), corners[:, 1:].ravel())[corners[:, 0]]
    return bool(np.bincount(pieces).max() < _MAIN_PIECE * len(faces))


def _placed(mesh: Mesh, points: Floats) -> Floats:
    return points * mesh.placement.size + mesh.placement[:3]


def _chord_error(mesh: Mesh, facet_angle: float) -> float:
    """How deep most facets of curved surfaces lie: an eighth of their width times their turn."""
    faces, sides = np.nonzero(mesh.neighbours >= 0)
    across = mesh.neighbours[faces, sides]
    turns = np.linalg.norm(mesh.normals[faces] - mesh.normals[across], axis=1)
    edges = edge_vectors(mesh, np.arange(len(mesh.faces), dtype=np.int32))[3 * faces + sides]
    widths = 2 * np.minimum(mesh.areas[faces], mesh.areas[across]) / np.linalg.norm(edges, axis=1)
    depths = (widths * turns / 8)[(turns > 1e-3) & (turns < np.radians(facet_angle))]
    return max(1.5 * float(np.quantile(depths, 0.95)) if len(depths) else 0.0, 10 * mesh.rounding)


def _commonest(faces: np.ndarray, votes: Ints, count: int) -> Ints:
    span = int(votes.max()) + 2
    pairs, tallies = np.unique(faces * span + votes + 1, return_counts=True)
    pairs = pairs[np.lexsort((tallies, pairs // span))]
    return (pairs[np.searchsorted(pairs // span, np.arange(count), side="right") - 1] % span - 1).astype(np.int32)


def _majority(votes: Ints, otherwise: Ints) -> Ints:
    """The label that two of each three votes are for."""
    a, b, c = votes.T
    return np.where(((a == b) | (a == c)) & (a >= 0), a, np.where((b == c) & (b >= 0), b, otherwise))


def _cleaned(mesh: Mesh, labels: Ints) -> Ints:
    """A face that no neighbour agrees with, or that has no label, joins two neighbours that continue it."""
    labels = np.append(labels, -1)
    for _ in range(_CLEANING_ROUNDS):
        around, own = labels[mesh.neighbours], labels[:-1]
        odd = np.flatnonzero((own < 0) | ((around[:, 0] != own) & (around[:, 1] != own) & (around[:, 2] != own)))
        continues = np.einsum("fd,fkd->fk", mesh.normals[odd], mesh.normals[mesh.neighbours[odd]]) > 0.8
        labels[odd] = _majority(np.where(continues, around[odd], -1), own[odd])
    return labels[:-1]


def _on_faces(mesh: Mesh, model: Model, labels: Ints, options: dict[str, Any]) -> Model:
    """Cleaning takes in faces that lie further off, so a tolerance of the user's rules it out."""
    labels = labels if options["tolerance"] else _cleaned(mesh, labels)
    labelled, places = on_input_faces(mesh, model.primitives, labels), np.full(len(model.primitives) + 1, -1)
    places[np.append(labels, -1)[mesh.face_of]] = labelled.labels
    groups = [
        group | {"members": [int(place) for place in places[group["members"]] if place >= 0]} for group in model.groups
    ]
    warnings = [FREE_FORM] if model.primitives and not labelled.primitives else model.warnings
    return replace(model, primitives=labelled.primitives, labels=labelled.labels, groups=groups, warnings=warnings)
