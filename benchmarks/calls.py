"""The child process of `interfaces`. Given INTERFACE COMMAND FILE, it prints the seconds that two calls take."""

import sys
import time
from collections.abc import Callable
from functools import partial

import primitiva


def function(command: str, path: str) -> Callable[[], object]:
    return partial(getattr(primitiva, command), path)


def operator(command: str, path: str) -> Callable[[], object]:
    import bpy

    primitiva.register()
    bpy.ops.wm.read_homefile(use_empty=True)
    if command == "photo":
        return partial(bpy.ops.primitiva.photo, filepath=path)
    bpy.ops.wm.ply_import(filepath=path)
    return getattr(bpy.ops.primitiva, command)


def main(interface: str, command: str, path: str) -> None:
    for _ in range(2):
        call = {"function": function, "operator": operator}[interface](command, path)
        start = time.perf_counter()
        call()
        print(f"seconds: {time.perf_counter() - start}", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
