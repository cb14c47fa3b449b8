"""Names for the few array types that kernels take. One dtype and layout each keeps compile time down."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int32]
Flags = NDArray[np.bool_]
