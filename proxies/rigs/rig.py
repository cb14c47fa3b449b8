"""A rig as plain data. Needs no numba."""

import json
from dataclasses import dataclass, field, replace
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from ...detectors.arrays import Ints, Singles
from ...detectors.model import Model
from ...files import replacing
from ..asset import Asset
from ..spheres.mesh import SphereMesh
from ..spheres.order import CollapseOrder
from .bones import Skeleton


@dataclass
class Rig:
    """A sphere-mesh, a skeleton, and the weights that bind the source to it."""

    source: Asset
    spheres: SphereMesh
    order: CollapseOrder | None  # gives other counts of spheres; None if the spheres were given
    skeleton: Skeleton
    joints: Ints  # (n, 4), for each point of the source: indices of bones
    weights: Singles  # (n, 4), largest first; they sum to one
    error: float  # the mean distance from the source's points to the swept surface
    options: dict[str, Any] = field(default_factory=dict)
    warnings: list[str] = field(default_factory=list)

    def skinned(self) -> Asset:
        """The source, with these weights in place of any of its own."""
        return replace(self.source, bones=self.skeleton.names, joints=self.joints, weights=self.weights)

    def to_dict(self) -> dict[str, Any]:
        """The result format, with `sphere_mesh` and `bones`."""
        frame: dict[str, Any] = {"units": self.source.units, "up": self.source.up}
        model = Model([], np.empty(0, np.int32), 0.0, 0.0, 0.0, options=self.options, warnings=self.warnings, **frame)
        own = {"sphere_mesh": self.spheres.to_dict(), "bones": self.skeleton.to_list(), "mean_error": self.error}
        return model.to_dict() | {"name": self.source.name} | own

    def save(self, path: str | PathLike[str]) -> None:
        """Write the JSON file."""
        with replacing(Path(path), self.source.inputs) as scratch:
            scratch.write_text(json.dumps(self.to_dict(), allow_nan=False), encoding="utf-8")
