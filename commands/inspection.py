"""`primitiva.deviations`."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from .. import api
from ..detectors.inspection import distances
from ..detectors.model import Model
from ..errors import PrimitivaError
from ..formats.capture import Capture, check_labels
from ..options import COMMON, resolve


def deviations(
    model: Model, source: ArrayLike | Capture | api.AnyPath, faces: ArrayLike | None = None
) -> NDArray[np.float64]:
    """How far the source is from the model's primitives: (n,) for points, and (m, 3) for the corners of triangles.

    The source is what the model was found in, given as to `detect`. Values are positive out of the material where that
    is known, and NaN where there is no primitive.
    """
    if not isinstance(model, Model):
        raise PrimitivaError(f"Expected a model to measure against, not {type(model).__name__}")
    capture = api.checked_capture(source, faces, None, resolve(COMMON, {}))
    check_labels(model, capture)
    corners = np.arange(len(capture.points)) if capture.faces is None else capture.faces
    values = np.full(corners.shape, np.nan)
    for label, rows in distances.rows_by_label(model.labels).items():
        if label >= 0:
            points = capture.points.take(corners[rows].ravel(), axis=0)
            values[rows] = distances.deviations(model.primitives[label], points).reshape(-1, *corners.shape[1:])
    return values
