"""Detection in a mesh, from end to end."""

import math
from collections.abc import Callable
from importlib import import_module
from typing import Any

import numpy as np

from ...progress import Progress
from ..arrays import Floats, Ints
from ..model import Model
from ..shapes.shape import Shape
from . import tessellation
from .covering import covered
from .finishing import finish
from .mesh import Mesh, prepare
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
        return _proposed(mesh, method.propose_faces, options, progress)
    model = recovered(mesh, options | {"count": None}, progress)
    return covered(mesh, model, options, lambda _, stage: progress(0.9, stage)) if options["count"] else model


def recovered(mesh: Mesh, options: dict[str, Any], progress: Progress) -> Model:
    if is_scan(mesh, math.cos(math.radians(options["facet_angle"]))):
        return detect_on_vertices(mesh, options, progress)
    if options["method"] == "auto":
        return _proposed(mesh, tessellation.propose_faces, options, progress)
    return detect_on_samples(mesh, options, progress)


def _proposed(
    mesh: Mesh, propose: Callable[..., tuple[Ints, list[Shape]]], options: dict[str, Any], progress: Progress
) -> Model:
    labels, shapes = propose(mesh, options, lambda share, stage: progress(0.1 + 0.7 * share, stage))
    progress(0.8, "Refining")
    return finish(mesh, labels, shapes, options)
