"""What training learns."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ....errors import PrimitivaError
from ...arrays import Singles
from . import cues, network
from .grids import Shape
from .hog import LENGTH
from .primitives import CONTEXT, Primitives

VERSION = 1  # changes with the features or the layers, as the weights fit no others
Arrays = Mapping[str, NDArray[Any]]


@dataclass(frozen=True)
class NormalModel:
    primitives: Primitives
    means: Singles  # of the cues
    spreads: Singles
    weights: network.Weights

    def arrays(self) -> Arrays:
        """In half precision, which moves a normal by far less than its error."""
        named = self.primitives._asdict() | {"means": self.means, "spreads": self.spreads} | self.weights
        return {name: array.astype(np.float16) for name, array in named.items()}

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> "NormalModel":
        count = max(np.size(arrays.get("biases", 0)), 1)
        for name, shape in _shapes(count).items():
            if name not in arrays or arrays[name].shape != shape or arrays[name].dtype != np.float16:
                raise PrimitivaError(f"its array {name!r} is missing, or has the wrong shape or type")
            if not np.isfinite(arrays[name]).all() or (name == "spreads" and arrays[name].min() <= 0):
                raise PrimitivaError(f"its array {name!r} has impossible values")
        named = {name: arrays[name].astype(np.float32) for name in _shapes(count)}
        primitives = Primitives(*map(named.pop, Primitives._fields))
        return cls(primitives, named.pop("means"), named.pop("spreads"), named)


def _shapes(count: int) -> dict[str, Shape]:
    return {
        "detectors": (count, LENGTH),
        "biases": (count,),
        "contexts": (count, CONTEXT, CONTEXT, 3),
        "means": (cues.COUNT,),
        "spreads": (cues.COUNT,),
        **network.shapes(),
    }
