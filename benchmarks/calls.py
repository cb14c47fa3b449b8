"""The child process of `interfaces`. Given INTERFACE FILE REPEATS, it prints the seconds that each call takes."""

import sys
import time
from collections.abc import Callable
from functools import partial

import primitiva


def function(path: str) -> Callable[[], object]:
    return partial(primitiva.detect, primitiva.read(path).points)


def operator(path: str) -> Callable[[], object]:
    import bpy

    primitiva.register()
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.ops.wm.ply_import(filepath=path)
    scan = bpy.context.object

    def detect() -> object:
        bpy.context.view_layer.objects.active = scan
        return bpy.ops.primitiva.detect()

    return detect


def main(interface: str, path: str, repeats: str) -> None:
    call = {"function": function, "operator": operator}[interface](path)
    for _ in range(int(repeats)):
        start = time.perf_counter()
        call()
        print(f"seconds: {time.perf_counter() - start}", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
