"""The layout that best explains a picture."""

import numpy as np
from numpy.typing import NDArray

from ...arrays import Floats, Singles
from ..view import View
from .blocks import FAR, Layout


def find_layout(picture: NDArray[np.uint8], view: View, segments: Floats, normals: Singles) -> Layout:
    """`view` stands at the height `EYE`. The `normals` are in the camera's axes, and as long as they are sure."""
    return Layout(np.array([-FAR, FAR, -FAR, FAR, FAR, 0]), np.ones(6), [])
