"""`python -m primitiva`, and the `primitiva` program."""

import gc
import sys


def run() -> int:
    """numba makes very many objects that last, and searching them for garbage takes a seventh of a short command."""
    gc.set_threshold(100_000)
    from .cli import main

    status = main()
    if "bpy" not in sys.modules:  # which in 4.5 hangs at exit while anything refers to it
        gc.freeze()
    return status


if __name__ == "__main__":
    raise SystemExit(run())
