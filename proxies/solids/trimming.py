"""From a skin to its solid. Wherever the surfaces do not bear the skin out, it stays as free form."""

from itertools import count

import numpy as np

from ...detectors.model import Model
from ...progress import Progress
from .layout import lay_out
from .memo import Memo
from .misfits import Misfit
from .skin import Skin
from .solid import Solid
from .tessellation import Tessellation
from .tidying import tidy, unite_equal_surfaces
from .tracing import trace

_BRIDGING_ROUNDS, _PATIENT_ROUNDS = 3, 16
_FINEST_TOLERANCE = 2e-5  # of the diagonal: a few steps of single precision


def trimmed(skin: Skin, model: Model, segments: int, progress: Progress) -> Solid:
    """Changes the skin's labels. Each round frees more of them, so that the rounds end."""
    tolerance = max(skin.tolerance or model.tolerance, _FINEST_TOLERANCE * skin.diagonal)
    is_dense, skin = skin.is_dense, _following_edits(skin)
    unite_equal_surfaces(skin, tolerance)
    if is_dense:
        tidy(skin)
    memo = Memo()
    for attempt in count():
        progress(1 - 0.7**attempt, "Trimming")
        layout = lay_out(skin)
        try:
            outline = trace(layout, tolerance, memo, may_bridge=is_dense and attempt < _BRIDGING_ROUNDS)
            return Tessellation(outline, segments, memo).solid(model)
        except Misfit as misfit:
            misfit.apply(layout, sweeping=attempt >= _PATIENT_ROUNDS)
    raise AssertionError


def _following_edits(skin: Skin) -> Skin:
    """A face goes with its primitive, and its neighbours stretch."""
    pairs = zip(skin.surfaces, skin.corners_by_surface(), strict=True)
    edited = [surface.has_left(skin.points[corners]) for surface, corners in pairs]
    return skin.on_surfaces(np.array([*edited, False])[skin.labels]) if any(edited) else skin
