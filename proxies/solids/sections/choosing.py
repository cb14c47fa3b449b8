"""The plane that a draughtsman would choose: through the most faces, and square to each or along its axis."""

import numpy as np

from ....detectors.arrays import Floats
from ..solid import Solid
from .planes import (
    ACROSS,
    ALONG,
    Plane,
    direction_of,
    distinct,
    largest_faces,
    main_directions,
    precision_of,
    rounded,
    size_of,
)

_MOST_AXES = _MOST_GAPS = 24
_CLEAR = 4  # times the precision: how far a face must reach past the plane, and how near to it an axis must pass


def best_plane(solid: Solid, normal: Floats | None = None) -> Plane:
    faces = _Faces(solid)
    normals = _normals(solid) if normal is None else [normal]
    _, best = max(map(faces.best_along, normals), key=lambda scored: scored[0])
    return Plane(best.normal, rounded(solid, best.level))


def _normals(solid: Solid) -> Floats:
    """The main directions, and those of planes through the main axis and another."""
    directions = main_directions(solid)
    turned = [face.parameters for face in largest_faces(solid) if "axis" in face.parameters][:_MOST_AXES]
    axis = turned[0]["axis"] if turned else directions[0]
    spokes = [
        (_origin(one) - _origin(turned[0])) / size_of(solid) for one in turned if abs(np.dot(one["axis"], axis)) > ALONG
    ]
    through = distinct(np.cross(axis, np.vstack([*spokes, directions])))
    normals = np.vstack([directions, through])
    # As near to an axis of the coordinates as can be measured is along it.
    normals[np.abs(normals) < precision_of(solid) / size_of(solid)] = 0
    largest = np.take_along_axis(normals, np.abs(normals).argmax(axis=1)[:, None], axis=1)
    return normals * np.sign(largest) / np.linalg.norm(normals, axis=1, keepdims=True)


def _origin(parameters: dict[str, list[float]]) -> Floats:
    return np.array(next((parameters[name] for name in ("point", "center", "apex") if name in parameters), [0.0] * 3))


class _Faces:
    """The solid's faces, as arrays."""

    def __init__(self, solid: Solid) -> None:
        self._clear, self._size = _CLEAR * precision_of(solid), size_of(solid)
        owners = solid.face_of_triangle.repeat(3)
        self._vertices, self._corners = solid.vertices, solid.triangles.ravel()[np.argsort(owners, kind="stable")]
        present, counts = np.unique(owners, return_counts=True)
        self._starts = counts.cumsum() - counts
        faces = [solid.faces[index] for index in present]
        self._kinds = np.array([face.kind for face in faces])
        self._axes = np.array([direction_of(face) or [0.0] * 3 for face in faces])
        # An axis is known best beside its face.
        origins = np.array([_origin(face.parameters) for face in faces])
        middles = np.add.reduceat(solid.vertices[self._corners], self._starts) / counts[:, None]
        self._origins = origins + self._axes * ((middles - origins) * self._axes).sum(axis=1, keepdims=True)

    def best_along(self, normal: Floats) -> tuple[float, Plane]:
        heights = (self._vertices @ normal)[self._corners]
        low, high = np.minimum.reduceat(heights, self._starts), np.maximum.reduceat(heights, self._starts)
        middle, span = (low.min() + high.max()) / 2, high.max() - low.min()
        tilts, centers = np.abs(self._axes @ normal), self._origins @ normal
        curved = ~np.isin(self._kinds, ("plane", "free_form"))
        lengthwise = curved & (tilts < ACROSS)
        ends = np.sort(np.concatenate([low, high]))
        gaps = np.argsort(-np.diff(ends), kind="stable")[:_MOST_GAPS]
        levels = np.concatenate([centers[lengthwise][: _MOST_AXES * 10], [middle], (ends[gaps] + ends[gaps + 1]) / 2])[
            :, None
        ]
        crossed = (low + self._clear < levels) & (levels < high - self._clear)
        square = np.where(curved, tilts > ALONG, tilts < ACROSS)
        worth = np.where(square | lengthwise & (np.abs(centers - levels) < self._clear), 1.0, -0.5 * curved)
        # Among equals, the widest view wins, and then the one nearest to the middle.
        scores = (crossed * worth).sum(axis=1) - (0.3 * span + 0.1 * np.abs(levels[:, 0] - middle)) / self._size
        scores[~crossed.any(axis=1)] = -np.inf
        return scores.max(), Plane(normal, levels[scores.argmax(), 0])
