"""Random points on a mesh. Needs numpy only."""

from typing import Any

import numpy as np

from .arrays import Floats


def drawn(vertices: Floats, faces: Any, count: int, random: np.random.Generator) -> tuple[Floats, np.ndarray, float]:
    """Points spread evenly over the area, the face of each, and that area. Faces that are not finite get none."""
    corners = vertices[faces]
    doubled = np.linalg.norm(np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]), axis=1)
    areas = np.cumsum(np.where(np.isfinite(doubled), doubled / 2, 0))
    if not areas.any():
        return np.empty((0, 3)), np.empty(0, np.intp), 0.0
    picked = np.searchsorted(areas, random.uniform(0, areas[-1], count))
    return np.einsum("nk,nkd->nd", random.dirichlet((1, 1, 1), count), corners[picked]), picked, float(areas[-1])
