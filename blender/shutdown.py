"""Letting Python exit. The `bpy` module of 4.5 hangs at exit if anything still refers to it."""

import atexit
import typing
from functools import cache


@cache
def release_bpy_at_exit() -> None:
    """numba never frees a kernel's globals, which lead through the caches of `typing` to the glTF add-on and `bpy`."""
    for clear_cache in getattr(typing, "_cleanups", ()):
        atexit.register(clear_cache)
