"""The jobs of guided fitting. The worker process imports this, so it must not import `bpy`."""

from typing import Any

from ...commands import editing
from ...detectors.arrays import Ints
from ...detectors.model import Model, Primitive
from ...formats.capture import Capture
from ...jobs.job import identical
from ...jobs.memory import KEPT
from ...progress import Progress
from ..work import require_numba


def fit(capture: Capture, model: Model | None, rows: Ints, kind: str, progress: Progress) -> tuple[Model, Primitive]:
    require_numba()
    progress(0.0, "Fitting")
    fitted = editing.fit(model, capture, rows, kind)
    return fitted, max(fitted.primitives, key=lambda primitive: primitive.id)


def find(capture: Capture, stroke: dict[str, Any], progress: Progress) -> tuple[Primitive, Ints]:
    return _grower(capture, progress).find(**stroke)


def grow(capture: Capture, model: Model | None, stroke: dict[str, Any], progress: Progress) -> tuple[Model, Primitive]:
    return _grower(capture, progress).grow(model, **stroke)


def _grower(capture: Capture, progress: Progress) -> editing.Grower:
    """It is kept from click to click, for as long as the capture is the same."""
    require_numba()
    known, grower = KEPT.get(__name__, (None, None))
    if not identical(known, capture):
        grower = editing.Grower(capture, progress)
    KEPT[__name__] = capture, grower
    return grower
