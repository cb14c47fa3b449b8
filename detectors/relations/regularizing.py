"""Refitting all of a model's primitives together, so that their relations hold exactly."""

from dataclasses import replace
from typing import Any

import numpy as np

from ..arrays import Floats, Ints
from ..compiled import running
from ..model import Model
from . import finding
from .fits import Fits, fits_of
from .links import links_of, relations_of
from .measures import moved
from .restating import restated
from .settling import Settlement

_MOST_SHIFT = 0.75  # of a fit's scatter: a shift by this much makes its RMS error a quarter larger
_MOST_SIGMAS = 8.0


def related(model: Model, is_mesh: bool, threads: int | None) -> Model:
    """The model with the relations that its fits support. Nothing moves."""
    if len(model.primitives) < 2:
        return model
    with running(threads, lambda: None):
        return replace(model, relations=finding.find(fits_of(model, is_mesh)))


def regularized(model: Model, points: Floats, faces: Ints | None, options: dict[str, Any]) -> Model:
    if not model.primitives:
        return model
    with running(options["threads"], lambda: None):
        fits = fits_of(model, faces is not None)
        settlement = Settlement(fits.shapes, fits.roots, _leeway(fits))
        settlement.add([link for relation in finding.find(fits) for link in links_of(relation, fits, False)])
        shapes = moved(fits.shapes, settlement.adjustment.steps)
        primitives = restated(model.primitives, shapes, fits.placement)
    return replace(model, primitives=primitives, relations=relations_of(settlement.links))


def _leeway(fits: Fits) -> Floats:
    is_exact = fits.scatters < 2 * fits.doubts
    return np.where(is_exact, _MOST_SIGMAS, _MOST_SHIFT * fits.scatters / fits.doubts)
