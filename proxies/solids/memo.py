"""Results that last from one round of trimming to the next, which changes only a few of them."""

from collections.abc import Callable, Hashable
from typing import Any, TypeVar

import numpy as np

Result = TypeVar("Result")


class Memo:
    def __init__(self) -> None:
        self._results: dict[Hashable, Any] = {}

    def __call__(self, function: Callable[..., Result], *arguments: Any) -> Result:
        """`functools.cache` takes no arrays, and would outlive the solid."""
        key = (function, *(one.tobytes() if isinstance(one, np.ndarray) else one for one in arguments))
        if key not in self._results:
            self._results[key] = function(*arguments)
        return self._results[key]
