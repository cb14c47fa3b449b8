"""Names for the few types that kernels take. One dtype and layout each keeps compile time down."""

from collections.abc import Callable
from typing import cast

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Singles = NDArray[np.float32]
Ints = NDArray[np.int32]
Flags = NDArray[np.bool_]

signed = cast("Callable[[int], int]", np.int64)  # the index of a `prange` is unsigned, and mixing the two gives floats
unsigned = cast("Callable[[int], int]", np.uint64)  # spares numba its test for a negative index
