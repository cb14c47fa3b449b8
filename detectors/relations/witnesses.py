"""The points that each primitive answers to."""

from collections.abc import Callable

import numpy as np

from ..arrays import Floats, Ints
from ..grouping import members_by_label
from ..model import Model, Primitive
from ..samples import FLOOR, PRECISION, ROWS, Sample, thinned
from ..shapes.kinds import residuals
from ..shapes.shape import shape_in
from ..shapes.surface import Surface
from ..working import Placement

ROUNDING = 1e-6  # in working units: what single precision leaves of a mesh's vertices
_MOST_POINTS = 1000
_FEW_VERTICES = 12

Judge = Callable[[Floats], np.ndarray]  # from shapes, to which of them are off their points


def points_of(model: Model, points: Floats, faces: Ints | None) -> list[Floats]:
    """The points of each primitive, or the vertices of its faces."""
    members = members_by_label(np.array(model.labels, np.int32), len(model.primitives))
    owned = [points.take(own if faces is None else np.unique(faces[own]), axis=0) for own in members]
    owned = [own if np.isfinite(own).all() else own[np.isfinite(own).all(axis=1)] for own in owned]
    return owned if faces is None else list(map(_accepted, model.primitives, owned))


def _accepted(primitive: Primitive, vertices: Floats) -> Floats:
    """Border faces of a scanned mesh have corners on the next surface. If most are off, it was the shape that moved."""
    is_near = np.abs(Surface.of(primitive).slopes(vertices)[0]) <= 1.01 * primitive.max_error
    return vertices[is_near] if 2 * is_near.sum() > len(vertices) > _FEW_VERTICES else vertices


def sample_of(points: Floats, placement: Placement, most: int) -> Sample:
    points = points[:: len(points) // (4 * most) + 1]
    sample = np.zeros((ROWS, len(points)))
    sample[:3] = (points.T - np.array(placement[:3])[:, None]) / placement.size
    sample[PRECISION], sample[FLOOR] = 1.0, ROUNDING / 10
    return thinned(sample, most)


class Witnesses:
    """A few points of each primitive, which tell how much a move has cost it."""

    def __init__(self, owned: list[Floats], placement: Placement) -> None:
        self._samples = [sample_of(points, placement, _MOST_POINTS) for points in owned]

    def errors(self, shapes: Floats) -> Floats:
        """RMS distances, in working units."""
        distances = (residuals(shape_in(shapes, index), sample) for index, sample in enumerate(self._samples))
        return np.sqrt([own @ own / max(len(own), 1) for own in distances])

    def judge(self, limits: Floats) -> Judge:
        return lambda shapes: ~(self.errors(shapes) <= limits)
