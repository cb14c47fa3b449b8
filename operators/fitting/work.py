"""The jobs of guided fitting. The worker process imports this, so it must not import `bpy`."""

from typing import Any

from ...commands import editing
from ...detectors.arrays import Ints
from ...detectors.model import Model
from ...formats.capture import Capture
from ...jobs.job import identical
from ...jobs.memory import KEPT
from ...progress import Progress
from ..work import require_numba

Outcome = tuple[Model | None, int]  # the new model, or None if the old one has the primitive; and that one's id


def fit(capture: Capture, model: Model | None, rows: Ints, kind: str, progress: Progress) -> Outcome:
    require_numba()
    progress(0.0, "Fitting")
    fitted = editing.fit(model, capture, rows, kind)
    return fitted, max(primitive.id for primitive in fitted.primitives)


def grow(capture: Capture, model: Model | None, stroke: dict[str, Any], progress: Progress) -> Outcome:
    """The grower is kept from click to click, for as long as the capture is the same."""
    require_numba()
    known, grower = KEPT.get(__name__, (None, None))
    if not identical(known, capture):
        grower = editing.Grower(capture, progress)
    KEPT[__name__] = capture, grower
    grown, primitive = grower.grow(model, **stroke)
    return None if grown is model else grown, primitive.id
