"""What every detector hands to the scorer."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray


@dataclass
class Detection:
    primitives: list[dict[str, Any]]  # in the result format
    labels: NDArray[np.integer]  # for each point: index into `primitives`, or -1
    seconds: float
