"""Time every command as a Python function, on the command line and as an operator, each in a process of its own."""

import argparse
import math
import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import trimesh
from PIL import Image

from .clouds import generate
from .export import write_ply
from .scenes.blocks import boxes_in_a_room
from .scenes.furnished import furnished
from .tables import print_head, print_row
from .tubes import case

ROOT = Path(__file__).resolve().parents[1]


def _plate(points: int, path: Path) -> None:
    write_ply(generate("plate", points=points).points, path)


def _tree(path: Path) -> None:
    made = case("tree", "mesh")
    trimesh.Trimesh(made.points, made.faces).export(path)


INPUTS: dict[str, tuple[str, Callable[[Path], None]]] = {  # with their suffixes
    "plate, 20,000 points": (".ply", partial(_plate, 20_000)),
    "plate, 200,000 points": (".ply", partial(_plate, 200_000)),
    "plate, 2 million points": (".ply", partial(_plate, 2_000_000)),
    "mesh of a tree": (".ply", _tree),
    "room, a million points": (".ply", lambda path: write_ply(furnished("plain", 0, 1_000_000).points, path)),
    "640 x 480 pixels": (".jpg", lambda path: Image.fromarray(boxes_in_a_room(0, "textured").picture).save(path)),
}
RUNS = (
    ("detect", "plate, 20,000 points"),
    ("detect", "plate, 2 million points"),
    ("solid", "plate, 200,000 points"),
    *((command, "mesh of a tree") for command in ("lod", "billboards", "colliders", "rig", "tubes")),
    ("scene", "room, a million points"),
    ("photo", "640 x 480 pixels"),
)


def run(*arguments: object) -> tuple[float, list[float]]:
    """The seconds from the start of a module's process to its end, and those of each call in it."""
    start = time.perf_counter()
    command = [sys.executable, "-m", *map(str, arguments)]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, check=False)
    seconds = time.perf_counter() - start
    if done.returncode:
        sys.exit(f"{' '.join(command)} failed:\n{done.stdout}{done.stderr}")
    return seconds, [float(text) for text in re.findall(r"^seconds: (\S+)$", done.stdout, re.MULTILINE)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("commands", nargs="*", help="only these")
    parser.add_argument("--cold", action="store_true", help="start from an empty cache, and time the compiling")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        if arguments.cold:
            os.environ["PRIMITIVA_CACHE"] = str(Path(folder, "kernels"))
        calls = [f"{interface}, {call}" for interface in ("Function", "Operator") for call in ("first", "again")]
        print_head("Command", "Input", "Compiling", "Command line", *calls)
        for command, name in RUNS:
            if arguments.commands and command not in arguments.commands:
                continue
            suffix, write = INPUTS[name]
            if not (source := Path(folder, name + suffix)).exists():
                write(source)
            first, whole = (run("primitiva", command, source, "-o", Path(folder, "result.json"))[0] for _ in range(2))
            function, operator = (run("benchmarks.calls", way, command, source)[1] for way in ("function", "operator"))
            print_row(
                f"`{command}`", name, max(first - whole, 0) if arguments.cold else math.nan, whole, *function, *operator
            )


if __name__ == "__main__":
    main()
