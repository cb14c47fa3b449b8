"""Time enabling the extension, in new processes: the first time, when Python compiles it, and later."""

import subprocess
import sys
import tempfile

from .tables import print_head, print_row

RUNS = 5
ENABLE = """
import sys, time, bpy, json, bl_keymap_utils.io  # Blender has loaded these by then
sys.pycache_prefix, sys.dont_write_bytecode = sys.argv[1], False
start = time.perf_counter()
import primitiva
primitiva.register()
print(1000 * (time.perf_counter() - start))
"""


def milliseconds(bytecode: str) -> float:
    return float(subprocess.check_output([sys.executable, "-P", "-c", ENABLE, bytecode], text=True).split()[-1])


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        caches = [f"{folder}/{run}" for run in range(RUNS)]
        print_head("Enabling", "Best of five, ms")
        for name in ("The first time", "Later"):
            print_row(name, min(map(milliseconds, caches)))


if __name__ == "__main__":
    main()
