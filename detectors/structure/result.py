"""The result of `scene`: a detection whose groups are the elements of a place. Needs numpy only."""

import json
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ...errors import PrimitivaError
from ..arrays import Ints
from ..model import Model
from .elements import Element
from .frame import Frame
from .furniture.parts import Mesh
from .groups import elements_of


@dataclass(kw_only=True)
class Scene(Model):
    frame: Frame
    graph: dict[str, Any] = field(default_factory=dict)
    # By class and example, those that a reading names; each is stretched to fill the unit cube about the origin.
    meshes: dict[str, dict[str, Mesh]] = field(default_factory=dict, repr=False, compare=False)
    inputs: list[str] = field(default_factory=list, repr=False, compare=False)  # files that must not be overwritten

    def elements(self) -> list[Element]:
        """The groups in the level frame: in metres, with z up."""
        return elements_of(self.groups, self.frame)

    def at(self, count: int) -> Model:
        raise PrimitivaError(f"A scene cannot be given as {count} primitives; use a result of detect")

    def to_dict(self) -> dict[str, Any]:
        stored = {name: value for name, value in super().to_dict().items() if name not in ("meshes", "inputs")}
        return stored | {"frame": self.frame.to_dict()}

    @classmethod
    def from_dict(cls, data: dict[str, Any], labels: Ints) -> "Scene":
        detected = Model.from_dict(data, labels).__getstate__()
        return cls(**detected, frame=Frame.from_dict(data["frame"]), graph=data["graph"])

    def stored_arrays(self) -> dict[str, Any]:
        names = [(kind, example) for kind, examples in self.meshes.items() for example in examples]
        arrays = super().stored_arrays() | {"examples": np.frombuffer(json.dumps(names).encode(), np.uint8)}
        for number, (kind, example) in enumerate(names):
            arrays[f"vertices_{number}"], arrays[f"triangles_{number}"] = self.meshes[kind][example]
        return arrays

    def take_arrays(self, arrays: Mapping[str, Any]) -> None:
        super().take_arrays(arrays)
        for number, (kind, example) in enumerate(json.loads(arrays["examples"].tobytes())):
            self.meshes.setdefault(kind, {})[example] = arrays[f"vertices_{number}"], arrays[f"triangles_{number}"]
