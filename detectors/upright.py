"""Turning an input so that Z is up."""

import numpy as np
from numpy.typing import NDArray

# Where the input's x, y and z go. Y-up turns as it does in Blender's OBJ, glTF and FBX importers.
_AXES_BY_UP = {
    "z": ((1, 0, 0), (0, 1, 0), (0, 0, 1)),
    "-z": ((1, 0, 0), (0, -1, 0), (0, 0, -1)),
    "y": ((1, 0, 0), (0, 0, 1), (0, -1, 0)),
    "-y": ((1, 0, 0), (0, 0, -1), (0, 1, 0)),
    "x": ((0, 0, 1), (0, 1, 0), (-1, 0, 0)),
    "-x": ((0, 0, -1), (0, 1, 0), (1, 0, 0)),
}


def upright(up: str | None) -> NDArray[np.float64]:
    """The rotation that turns row vectors of the input so that Z is up: `points @ upright(up)`."""
    return np.array(_AXES_BY_UP[up or "z"], np.float64)
