"""Where a result stands: the root converts the input's units and up axis, and holds its far origin."""

import numpy as np
from bpy.types import Object, Scene
from numpy.typing import NDArray

from ..detectors.model import Model
from ..detectors.upright import upright
from . import records
from .frames import set_frame, squared
from .scans.sites import site_of
from .units import scene_units

FAR_METRES = 1e5  # map coordinates are beyond this, and a model that merely sits off its origin is not
_FAR_SIZES = 10


def choose_origin(points: NDArray[np.float64], units: float | None) -> NDArray[np.float64]:
    """Zero, or a round point amid georeferenced data, which single precision could not otherwise resolve."""
    sample = points[:: max(1, len(points) // 10_000)]
    sample = sample[np.isfinite(sample).all(axis=1)]
    if not len(sample):
        return np.zeros(3)
    low, middle, high = np.percentile(sample, [1, 50, 99], axis=0)
    distance = np.abs(middle).max()
    far = distance * (units or 1.0) > FAR_METRES and distance > _FAR_SIZES * (high - low).max()
    # Blender can hold this value exactly, so a root can also stand at it.
    return middle.round().astype(np.float32).astype(np.float64) if far else np.zeros(3)


def origin_of(root: Object) -> NDArray[np.float64]:
    """The point of the input that is at the root."""
    return np.array(records.value(root, "origin"))


def place_root(root: Object, model: Model, scene: Scene, source: Object | None) -> None:
    """Far data comes to Blender's origin, unless it has to lie over a source that is in the scene, or is aligned."""
    if (site := site_of(source)) and not model.alignment:
        placed = site.to_world @ np.append(origin_of(root), 1)
        set_frame(root, placed[:3], squared(site.to_world[:3, :3].T))
        root.scale = (site.scale,) * 3
        return
    scale = model.units / (scene_units(scene) or 1.0) if model.units else 1.0
    axes = upright(model.up)
    place = model.aligned(origin_of(root)) @ axes * scale if source or model.alignment else np.zeros(3)
    set_frame(root, place, model.transform[:3, :3].T @ axes)
    root.scale = (scale, scale, scale)
