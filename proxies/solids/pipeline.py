"""The way into the solids: from a detection and its input to the trimmed body."""

from typing import Any

from ...detectors.arrays import Floats, Ints
from ...detectors.model import Model
from ...detectors.pipeline import reporting
from ...progress import Progress, part_of
from .meshes import mesh_skin
from .solid import NONE, Solid
from .trimming import trimmed
from .wrapping import wrapped_skin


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
        skin = mesh_skin(model, points, faces) if faces is not None else wrapped_skin(model, points, normals, viewpoint)
        if skin is None or not len(skin.triangles):
            return Solid.empty(model, model.warnings or ["No solid: the input shows no surface"])
        solid = trimmed(skin, model, options["segments"], part_of(reporter, 0.4, 0.9))
    solid.warnings += _warnings(solid)
    return solid


def _warnings(solid: Solid) -> list[str]:
    borders = sum(edge.faces[1] == NONE for edge in solid.edges)
    return [f"The input is open, so the faces are trimmed but enclose no volume; {borders} edges have one face"] * bool(
        borders
    )
