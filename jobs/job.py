"""A call, described so that another process can make it."""

from dataclasses import dataclass, is_dataclass
from importlib import import_module
from typing import Any

import numpy as np

from ..progress import Progress, silent

PACKAGE = __name__.removesuffix(".jobs.job")
"""`primitiva`, or the extension's own name, such as `bl_ext.user_default.primitiva`."""
HELD = "held"
"""In place of a job's `capture`: the one that the worker was last sent, and has kept."""


@dataclass
class Job:
    """A function of this package, from arrays and options to plain data. It takes the keyword `progress`.

    It is given by name, so that the caller need not import what the function needs.
    """

    module: str  # within the package, such as "operators.work"
    function: str
    arguments: dict[str, Any]

    def run(self, progress: Progress = silent) -> Any:
        """Do the work in this process."""
        function = getattr(import_module(f"{PACKAGE}.{self.module}"), self.function)
        return function(**self.arguments, progress=progress)

    def same_as(self, other: "Job") -> bool:
        """Whether both would give the same result."""
        return identical(self, other)


def identical(one: Any, other: Any) -> bool:
    """Whether two pieces of plain data are identical. Arrays are compared by their bits, so that NaN equals NaN."""
    if one is other or type(one) is not type(other):
        return one is other
    if is_dataclass(one):
        return identical(vars(one), vars(other))
    if isinstance(one, dict):
        return one.keys() == other.keys() and all(identical(one[key], other[key]) for key in one)
    if isinstance(one, list | tuple):
        return len(one) == len(other) and all(map(identical, one, other))
    if isinstance(one, np.ndarray):
        bits = f"u{one.itemsize}"
        return one.dtype == other.dtype and np.array_equal(one.view(bits), other.view(bits))
    return bool(one == other)
