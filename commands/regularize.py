"""`primitiva.regularize`: what `detect` does with the option of that name, for a model that is already there."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

from numpy.typing import ArrayLike

from .. import api
from ..detectors.model import Model
from ..errors import PrimitivaError
from ..formats.capture import Capture, check_labels
from ..options import COMMON, REGULARIZE, resolve
from ..progress import Progress, silent
from .detections import checked_detection


def regularize(
    model: Model,
    source: ArrayLike | Capture | api.AnyPath,
    faces: ArrayLike | None = None,
    normals: ArrayLike | None = None,
    *,
    relations: Iterable[Mapping[str, Any]] | None = None,
    progress: Progress | None = None,
    **options: Any,
) -> Model:
    """A new model, whose primitives are refitted together so that their relations hold exactly.

    The source is what the model was found in, given as to `detect`. `relations` are made to hold in place of those
    that the data supports. The options are those of `options.REGULARIZE` and `options.COMMON`.
    """
    checked_detection(model, "regularize")
    settings = resolve(REGULARIZE + COMMON, options) | {"regularize": True}
    capture = api.checked_capture(source, faces, normals, settings)
    check_labels(model, capture)
    if model.labels.min(initial=-1) < -1 or model.labels.max(initial=-1) >= len(model.primitives):
        raise PrimitivaError(f"The result has labels that are not among its {len(model.primitives)} primitives")
    frame = {name: getattr(capture if settings[name] else model, name) for name in ("units", "up")}
    given = {name: value for name, value in api.recorded(settings).items() if value or name not in frame}
    model = replace(model, options=model.options | given, **frame)
    return api.with_structure(model, capture, settings, progress or silent, relations)
