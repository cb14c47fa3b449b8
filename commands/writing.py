"""`primitiva.write`, for every kind of result."""

from collections.abc import Callable
from typing import Any

from .. import api
from ..detectors.model import Model
from ..detectors.photo.result import Photo
from ..detectors.structure.result import Scene
from ..errors import PrimitivaError
from ..formats.capture import Capture
from ..formats.robots.result import RobotColliders
from ..proxies.animated.result import AnimatedSpheres
from ..proxies.billboards.cloud import BillboardCloud
from ..proxies.colliders.result import Colliders
from ..proxies.lod.chain import Chain
from ..proxies.rigs.rig import Rig
from ..proxies.solids.sections.section import Section
from ..proxies.solids.solid import Solid
from ..proxies.tubes.result import Tubes
from . import billboards, colliders, levels, photo, rig, scene, section, solid, tubes

_WRITERS: dict[type, Callable[..., None]] = {
    Model: api.write_model,
    Scene: scene.write,
    Photo: photo.write,
    Solid: solid.write,
    Section: section.write,
    Chain: levels.write,
    BillboardCloud: billboards.write,
    Colliders: colliders.write,
    RobotColliders: colliders.write_links,
    Rig: rig.write,
    AnimatedSpheres: rig.write,
    Tubes: tubes.write,
}


def write(model: Any, path: api.AnyPath, capture: Capture | None = None, *, name: str | None = None) -> None:
    """Write a result, in the format that the suffix names. The file is replaced whole or not at all.

    For a detection, all but .json, .npy and .csv need the `capture` that it was found in, and show it under `name`.
    """
    if type(model) not in _WRITERS:
        raise PrimitivaError(f"Expected a result to write, not {type(model).__name__}")
    path = api.checked_path(path)
    _WRITERS[type(model)](model, path, capture, name or path.stem)
