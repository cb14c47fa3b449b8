"""Flatness and cylindricity: the width of the zone about a least-squares surface that holds the real one."""

from typing import Any

import numpy as np

from ..arrays import Floats
from ..inspection.distances import deviations
from ..model import Primitive

FORMS = {"plane": "flatness", "cylinder": "cylindricity"}
_CELL_POINTS, _MOST_CELLS = 100, 16  # on average in a cell; along a side


def form_errors(primitives: list[Primitive], owned: list[Floats], is_mesh: bool) -> list[dict[str, Any]]:
    """Entries of the result's `dimensions`, for primitives that are each their own points' best fit."""
    entries = []
    for index, (primitive, points) in enumerate(zip(primitives, owned, strict=True)):
        if primitive.kind in FORMS and len(points):
            distances = deviations(primitive, points)
            width, error = (float(np.ptp(distances)), 0.0) if is_mesh else _zone(primitive, points, distances)
            entry = {"kind": FORMS[primitive.kind], "members": [index], "value": width, "status": "measured"}
            entries.append(entry | {"locked": False, "measured": width, "standard_error": error})
    return entries


def _zone(primitive: Primitive, points: Floats, distances: Floats) -> tuple[float, float]:
    """Single points of a scan would only show its noise, so the means of a grid's cells are compared."""
    x, y, z = primitive.extent.axes @ (points - primitive.extent.origin).T
    places = np.array((x, y) if primitive.kind == "plane" else (np.arctan2(-y, -x), z))
    side = int(np.clip(np.sqrt(len(points) / _CELL_POINTS), 2, _MOST_CELLS))
    low, high = np.percentile(places[:, :: len(points) // 2000 + 1], [0.5, 99.5], axis=1, keepdims=True)  # no strays
    column, line = ((places - low) * side / (high - low).clip(1e-30)).clip(0, side - 1).astype(int)
    cells = column * side + line
    counts = np.bincount(cells)
    means = np.bincount(cells, distances) / counts.clip(1)
    is_full = counts >= np.median(counts[cells]) / 4
    noise = np.std(distances - means[cells])
    return float(np.ptp(means[is_full])), float(noise * np.sqrt(2 / np.median(counts[is_full])))
