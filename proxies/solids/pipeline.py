"""The way into the solids: from a detection and its input to the trimmed body."""

from typing import Any

import numpy as np

from ...detectors.arrays import Floats, Ints
from ...detectors.model import Model
from ...detectors.reporter import reporting
from ...progress import Progress, part_of
from .skinning import skin_of_cloud, skin_of_mesh
from .solid import NONE, Solid
from .trimming import trimmed

_CLOSED = {"auto": None, "closed": True, "open": False}


def make_solid(
    model: Model,
    points: Floats,
    faces: Ints | None,
    normals: Floats | None,
    viewpoint: Floats | None,
    options: dict[str, Any],
    progress: Progress,
) -> Solid:
    with reporting(options["threads"], progress) as reporter:
        reporter(0.0, "Finding which surfaces meet")
        closed = _CLOSED[options["closure"]]
        if faces is None:
            skin = skin_of_cloud(model, points, normals, viewpoint, closed)
        else:
            skin = skin_of_mesh(model, points, faces, closed)
        if skin is None or not len(skin.triangles):
            return Solid.empty(model, model.warnings or ["No solid: the input shows no surface"])
        solid = trimmed(skin, model, options["segments"], part_of(reporter, 0.4, 0.9))
    solid.warnings += _warnings(solid)
    return solid


def _warnings(solid: Solid) -> list[str]:
    warnings = []
    if borders := sum(edge.faces[1] == NONE for edge in solid.edges):
        warnings.append(
            f"The input is open, so the faces are trimmed but enclose no volume; {borders} edges have one face. "
            "Set closure to closed to infer the rest"
        )
    inferred = np.array([face.inferred for face in solid.faces])
    if inferred.any():
        share = np.average(inferred, weights=solid.face_areas)
        warnings.append(
            f"The input shows little or nothing of {inferred.sum()} of the {len(inferred)} faces, "
            f"which have {share:.0%} of the area; they are marked as inferred"
        )
    return warnings
