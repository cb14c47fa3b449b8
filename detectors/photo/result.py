"""The result of `photo`: a camera, the planes and boxes that it sees, and a normal map. Needs numpy only."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...errors import PrimitivaError
from ..arrays import Ints, Singles
from ..model import Model
from .view import View

_MAPS = ("coarse_normals", "coarse_confidence")
_LISTS = ("lines", "junctions", "vanishing_points")


def shades_of(shares: Singles) -> NDArray[np.uint8]:
    return (shares.clip(0, 1) * 255 + 0.5).astype(np.uint8)


def normal_colors(normals: Singles) -> NDArray[np.uint8]:
    """Those of a normal map: red to the right, green up, and blue towards the camera."""
    return shades_of(normals * np.array([0.5, -0.5, -0.5], np.float32) + 0.5)


@dataclass(kw_only=True)
class Photo(Model):
    """Z is up, x and y run along the walls, and the origin is on the floor under the camera.

    `labels` and the coarse maps have a value for each pixel of the reduced picture that was worked on.
    """

    camera: View
    doubt: str | None = None  # why the photograph has too little structure; it then has no primitives
    lines: list[dict[str, Any]] = field(default_factory=list)
    junctions: list[dict[str, Any]] = field(default_factory=list)
    vanishing_points: list[dict[str, Any]] = field(default_factory=list)
    coarse_normals: Singles = field(default_factory=lambda: np.empty((0, 0, 3), np.float32), repr=False, compare=False)
    coarse_confidence: Singles = field(default_factory=lambda: np.empty((0, 0), np.float32), repr=False, compare=False)
    picture: NDArray[np.uint8] | None = field(default=None, repr=False, compare=False)  # is not saved
    inputs: list[str] = field(default_factory=list, repr=False, compare=False)  # files that must not be overwritten

    @property
    def normals(self) -> Singles:
        """(height, width, 3) at the photograph's size: x right, y down, z forward, and facing the camera."""
        normals = np.dstack([self._enlarged(self.coarse_normals[..., axis]) for axis in range(3)])
        normals /= np.sqrt(np.einsum("ijk,ijk->ij", normals, normals)).clip(1e-12)[..., None]
        return normals

    @property
    def confidence(self) -> Singles:
        """(height, width), from 0 to 1: that of each normal."""
        return self._enlarged(self.coarse_confidence)

    def _enlarged(self, values: Singles) -> Singles:
        from PIL import Image

        if not values.size:
            raise PrimitivaError("This result has no normal map; a saved one has it in the .npz beside it")
        return np.array(Image.fromarray(values).resize(self.camera.size, Image.Resampling.BILINEAR))

    def to_dict(self) -> dict[str, Any]:
        left_out = (*_MAPS, "picture", "inputs")
        stored = {name: value for name, value in super().to_dict().items() if name not in left_out}
        return stored | {"camera": self.camera.to_dict()}

    @classmethod
    def from_dict(cls, data: dict[str, Any], labels: Ints) -> "Photo":
        detected = Model.from_dict(data, labels).__getstate__()
        return cls(**detected, camera=View.from_dict(data["camera"]), **{key: data[key] for key in ("doubt", *_LISTS)})

    def stored_arrays(self) -> dict[str, Any]:
        return super().stored_arrays() | {name: getattr(self, name).astype(np.float16) for name in _MAPS}

    def take_arrays(self, arrays: Mapping[str, Any]) -> None:
        super().take_arrays(arrays)
        self.coarse_normals, self.coarse_confidence = (arrays[name].astype(np.float32) for name in _MAPS)
