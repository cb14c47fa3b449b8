"""Plain data on its way between processes: a folder of JSON and arrays, from which no code can run."""

import json
from collections.abc import Callable
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np

from ..detectors.depth.camera import Camera
from ..detectors.model import Extent, MergeTree, Model, Primitive
from ..detectors.photo.result import Photo
from ..detectors.photo.view import View
from ..detectors.structure.frame import Frame
from ..detectors.structure.result import Scene
from ..formats.capture import Capture
from ..formats.shown import Shown
from ..proxies.animated.result import AnimatedSpheres
from ..proxies.asset import Asset, Material, Texture
from ..proxies.billboards.cloud import Atlas, Billboard, BillboardCloud
from ..proxies.colliders.result import Colliders
from ..proxies.lod.chain import Chain, Level
from ..proxies.motion import Motion
from ..proxies.rigs.bones import Skeleton
from ..proxies.rigs.rig import Rig
from ..proxies.solids.solid import Edge, Face, Solid
from ..proxies.spheres.mesh import SphereMesh
from ..proxies.spheres.order import CollapseOrder
from ..proxies.spheres.ties import Cage
from ..proxies.tubes.result import Tube, Tubes
from .job import Job

_RECORDS = {
    record.__name__: record
    for record in (
        AnimatedSpheres,
        Asset,
        Atlas,
        Billboard,
        BillboardCloud,
        Cage,
        Camera,
        Capture,
        Chain,
        CollapseOrder,
        Colliders,
        Edge,
        Extent,
        Face,
        Frame,
        Job,
        Level,
        Material,
        MergeTree,
        Model,
        Motion,
        Photo,
        Primitive,
        Rig,
        Scene,
        Shown,
        Skeleton,
        Solid,
        SphereMesh,
        Texture,
        Tube,
        Tubes,
        View,
    )
}
_CONTENTS = "contents.json"


def pack(value: Any, folder: Path) -> None:
    """Write a value into a new folder. Tuples come back as lists."""
    numbers = count()

    def save(array: np.ndarray) -> int:
        number = next(numbers)
        np.save(folder / f"{number}.npy", array, allow_pickle=False)
        return number

    folder.mkdir()
    (folder / _CONTENTS).write_text(as_text(value, save), encoding="ascii")


def unpack(folder: Path) -> Any:
    """Read what `pack` wrote."""
    text = (folder / _CONTENTS).read_bytes()
    return from_text(text, lambda number: np.load(folder / f"{number:d}.npy", allow_pickle=False))


def as_text(value: Any, save: Callable[[np.ndarray], int] | None = None) -> str:
    """A value as JSON. `save` stores an array and numbers it; without it, arrays are written out in the text."""

    def describe(item: Any) -> Any:
        if isinstance(item, np.ndarray):
            if save:
                return {"$array": save(item)}
            return {"$values": item.ravel().tolist(), "dtype": item.dtype.str, "shape": item.shape}
        if isinstance(item, np.generic):
            return item.item()
        if type(item) in _RECORDS.values():
            return {"$record": type(item).__name__, **(item.__getstate__() if isinstance(item, Model) else vars(item))}
        raise TypeError(f"A job cannot take or return a {type(item).__name__}")

    return json.dumps(value, default=describe)


def from_text(text: str | bytes, load: Callable[[int], np.ndarray] | None = None) -> Any:
    """Read what `as_text` wrote."""

    def restore(item: dict[str, Any]) -> Any:
        if load and "$array" in item:
            return load(item["$array"])
        if "$values" in item:
            return np.array(item["$values"], item["dtype"]).reshape(item["shape"])
        return _RECORDS[item.pop("$record")](**item) if "$record" in item else item

    return json.loads(text, object_hook=restore)
