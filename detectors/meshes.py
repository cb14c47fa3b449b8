"""Detection on a mesh, through points drawn from its faces."""

from collections.abc import Callable

import numpy as np

from .arrays import Floats, Ints
from .model import Model

_DRAWN_POINTS = 150_000


def detect_on_samples(vertices: Floats, faces: Ints, detect: Callable[[Floats, Floats], Model]) -> Model:
    """Each face takes the label of its centre. `detect` gets points and their outward normals."""
    corners = vertices[faces]
    normals = np.nan_to_num(np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]), posinf=0, neginf=0)
    areas = np.cumsum(np.linalg.norm(normals, axis=1))
    random = np.random.default_rng(0)
    picked = np.searchsorted(areas, random.uniform(0, areas[-1], _DRAWN_POINTS))
    drawn = np.einsum("nk,nkd->nd", random.dirichlet((1, 1, 1), len(picked)), corners[picked])
    model = detect(np.vstack([corners.mean(axis=1), drawn]), np.vstack([normals, normals[picked]]))
    model.labels = model.labels[: len(faces)]
    for primitive, support in zip(
        model.primitives, np.bincount(model.labels + 1, minlength=len(model.primitives) + 1)[1:], strict=True
    ):
        primitive.support = int(support)
    return model
