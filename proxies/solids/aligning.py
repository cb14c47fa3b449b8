"""A solid in the coordinates that its model's alignment gives it."""

from dataclasses import replace
from typing import Any

import numpy as np

from ...detectors.model import Model
from .solid import Solid

_POINTS, _DIRECTIONS = ("point", "center", "apex"), ("normal", "axis", "axes")


def aligned(solid: Solid) -> Solid:
    """For exports: its faces, edges and mesh are moved, but not its primitives or its history."""
    model = solid.model
    if model.alignment is None:
        return solid
    faces = [replace(face, parameters=_moved(face.parameters, model)) for face in solid.faces]
    edges = [
        replace(edge, parameters=_moved(edge.parameters, model), points=model.aligned(edge.points))
        for edge in solid.edges
    ]
    junctions, vertices = model.aligned(solid.junctions), model.aligned(solid.vertices)
    return replace(
        solid, faces=faces, edges=edges, junctions=junctions, vertices=vertices, model=replace(model, alignment=None)
    )


def _moved(parameters: dict[str, Any], model: Model) -> dict[str, Any]:
    turn = model.transform[:3, :3].T
    points = {name: model.aligned(parameters[name]).tolist() for name in _POINTS if name in parameters}
    directions = {name: np.dot(parameters[name], turn).tolist() for name in _DIRECTIONS if name in parameters}
    return parameters | points | directions
