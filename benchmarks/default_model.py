"""Render rooms, and train the model that Primitiva ships on them: python -m benchmarks.default_model FOLDER

FOLDER keeps the frames. A run that is interrupted goes on where it stopped.
"""

import argparse
import sys
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

import numpy as np
from PIL import Image
from rich.progress import track

from primitiva import cli
from primitiva.formats.normal_models import SHIPPED
from primitiva.formats.rgbd import Frame

from .scenes.blocks import CROWDED, LOOKS, boxes_in_a_room
from .scenes.homes import photographs

ROOMS, VIEWS, STEPS = 500, 4, 9000
SIZE = (512, 384)
FIRST_SEED = 1_000_000  # far from those of the tests and benchmarks
BARE = 8  # one room in this many has only boxes


def frames_of(room: int) -> list[Frame]:
    seed = FIRST_SEED + VIEWS * room
    if (room + 1) % BARE:
        return list(photographs(seed, VIEWS, SIZE))
    shots = (boxes_in_a_room(one, LOOKS[one % len(LOOKS)], CROWDED, size=SIZE) for one in range(seed, seed + VIEWS))
    return [Frame(shot.picture, shot.depth, shot.camera) for shot in shots]


def render(folder: Path, room: int) -> None:
    finished, scratch = folder / f"{room:04}", folder / f".{room:04}"
    if finished.exists():
        return
    scratch.mkdir(parents=True, exist_ok=True)
    for view, (picture, depth, camera) in enumerate(frames_of(room)):
        Image.fromarray(picture).save(scratch / f"{view}.color.jpg", quality=95)
        Image.fromarray(np.rint(1000 * depth).astype(np.uint16)).save(scratch / f"{view}.depth.png", compress_level=1)
        (scratch / f"{view}.depth.txt").write_text(f"{camera.fx} {camera.fy} {camera.cx} {camera.cy}\n")
    scratch.rename(finished)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--rooms", type=int, default=ROOMS)
    parser.add_argument("--steps", type=int, default=STEPS)
    arguments = parser.parse_args()
    with ProcessPoolExecutor() as pool:
        list(track(pool.map(partial(render, arguments.folder), range(arguments.rooms)), "Rendering", arguments.rooms))
    model = arguments.folder / SHIPPED.name
    status = cli.main(["train", str(arguments.folder), "-o", str(model), "--afresh", "--steps", str(arguments.steps)])
    if not status:
        SHIPPED.write_bytes(model.read_bytes())
    return status


if __name__ == "__main__":
    sys.exit(main())
