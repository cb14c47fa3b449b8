"""Which way an input gets its skin."""

from dataclasses import replace

import numpy as np

from ...detectors.arrays import Floats, Ints
from ...detectors.model import Model
from .arrangement import arranged_skin
from .arrangement.scan import Scan
from .meshes import mesh_skin, without_pinches
from .skin import Skin
from .wrapping import wrapped_skin

_WEIGHT_OF_GAPS, _NEGLIGIBLE = 2.0, 0.01
_PLANAR_ROOM = 0.5
_MESH_SAMPLES = 100_000


def skin_of_cloud(
    model: Model, points: Floats, normals: Floats | None, viewpoint: Floats | None, closed: bool | None
) -> Skin | None:
    scan = Scan.of_cloud(model, points, normals, viewpoint)
    if model.primitives and _suits_arrangement(scan) and (skin := arranged_skin(scan, closed)):
        return skin
    skin = wrapped_skin(model, points, normals, viewpoint)
    return _seen_part(skin) if skin and closed is False else skin


def skin_of_mesh(model: Model, points: Floats, faces: Ints, closed: bool | None) -> Skin | None:
    """A mesh is its own skin, unless it is open and must be closed. Then it is taken for a scan."""
    skin = mesh_skin(model, points, faces)
    if skin is None or not closed or (skin.twins >= 0).all():
        return skin
    rng, area = np.random.default_rng(0), skin.areas.sum()
    triangles = rng.choice(len(skin.areas), _MESH_SAMPLES, p=skin.areas / area)
    samples = np.einsum("ij,ijk->ik", rng.dirichlet(np.ones(3), _MESH_SAMPLES), skin.points[skin.triangles[triangles]])
    sampled = replace(model, labels=skin.labels[triangles], spacing=float(np.sqrt(area / _MESH_SAMPLES)))
    return skin_of_cloud(sampled, samples, skin.normals[triangles], None, closed)


def _suits_arrangement(scan: Scan) -> bool:
    """A wrap follows any shape but bridges gaps badly, and an arrangement is the reverse. The greater need decides."""
    is_room = scan.is_seen_from_within and scan.planar_share > _PLANAR_ROOM
    return is_room or 1 - scan.planar_share < _WEIGHT_OF_GAPS * scan.open_share + _NEGLIGIBLE


def _seen_part(skin: Skin) -> Skin | None:
    seen = ~skin.inferred
    part = replace(skin, triangles=skin.triangles[seen], labels=skin.labels[seen], inferred=skin.inferred[seen])
    return without_pinches(part) if seen.any() else None
