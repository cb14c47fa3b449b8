"""Detection in a mesh, from end to end."""

import math
from importlib import import_module
from typing import Any

import numpy as np

from ...progress import Progress
from ..arrays import Floats, Ints
from ..covering import cover_faces
from ..model import Model
from . import tessellation
from .finishing import finish
from .mesh import prepare
from .scans import is_scan
from .through_points import detect_on_samples, detect_on_vertices


def detect_in_mesh(points: Floats, faces: Ints, options: dict[str, Any], progress: Progress) -> Model:
    progress(0.0, "Joining faces")
    mesh = prepare(points, faces)
    if mesh is None:
        reason = "Nothing found: no face has three finite corners and an area"
        return Model([], np.full(len(faces), -1, np.int32), warnings=[reason])
    method = import_module(f"..methods.{options['method']}", __package__)
    if hasattr(method, "propose_faces"):
        propose = method.propose_faces
    elif is_scan(mesh, math.cos(math.radians(options["facet_angle"]))):
        return detect_on_vertices(mesh, options, progress)
    elif options["method"] == "auto":
        propose = tessellation.propose_faces
    else:
        return detect_on_samples(mesh, options, progress)
    labels, shapes = propose(mesh, options, lambda share, stage: progress(0.1 + 0.7 * share, stage))
    if options["count"]:
        labels, shapes = cover_faces(mesh, labels, shapes, options, lambda _, stage: progress(0.8, stage))
    progress(0.8, "Refining")
    return finish(mesh, labels, shapes, options)
