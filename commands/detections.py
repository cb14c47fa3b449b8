"""The check of a result that is about to be changed."""

from ..detectors.model import Model
from ..detectors.structure.result import Scene
from ..errors import PrimitivaError


def checked_detection(model: Model, verb: str) -> Model:
    if not isinstance(model, Model):
        raise PrimitivaError(f"Expected a model to {verb}, not {type(model).__name__}")
    if isinstance(model, Scene):
        raise PrimitivaError(
            f"Cannot {verb} a scene, as its rooms and objects would not follow; use a result of detect"
        )
    return model
