"""From a skin to its solid. Wherever the surfaces do not bear the skin out, it stays as free form."""

from itertools import count

from ...detectors.model import Model
from ...progress import Progress
from .layout import lay_out
from .skin import FREE_FORM, Skin
from .solid import Solid
from .tessellation import Tessellation
from .tidying import unite_equal_surfaces
from .tracing import Misfit, trace

_PATIENT_ROUNDS = 8
_FINEST_TOLERANCE = 2e-5  # of the diagonal: a few steps of single precision


def trimmed(skin: Skin, model: Model, segments: int, progress: Progress) -> Solid:
    """Changes the skin's labels. Each round frees more of them, so that the rounds end."""
    tolerance = max(model.tolerance, _FINEST_TOLERANCE * skin.diagonal)
    unite_equal_surfaces(skin, tolerance)
    for attempt in count():
        progress(1 - 0.7**attempt, "Trimming")
        layout, patient = lay_out(skin), attempt < _PATIENT_ROUNDS
        try:
            return Tessellation(trace(layout, tolerance), segments).solid(model, may_erode=patient)
        except Misfit as misfit:
            skin.labels[misfit.triangles] = FREE_FORM
            for patch in () if patient else set(layout.patch_of[misfit.triangles].tolist()):
                skin.labels[layout.patches[patch].triangles] = FREE_FORM
    raise AssertionError
