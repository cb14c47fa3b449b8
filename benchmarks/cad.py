"""Turn machined parts into solids. Measure what OpenCASCADE reads back from their STEP files, and their histories."""

import argparse
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
import trimesh
from scipy.spatial.transform import Rotation

import primitiva
from tests.solids.parts import PARTS, scanned

from .step_files import read_step
from .tables import print_head, print_row

NOISES = {"mesh": None, "fine": 0.0002, "rough": 0.001}  # shares of the diagonal


class Outcome(NamedTuple):
    valid: bool
    same_faces: bool  # as many of each kind as the part has
    volume_error: float  # percent
    replay_error: float  # the same for the history; NaN if there is none
    seconds: float


def outcomes(noise: float | None, points: int, seeds: int, path: Path) -> Iterator[Outcome]:
    """Each part in random poses, in single precision, as a file would have it."""
    for make in PARTS.values():
        part = make()
        for seed in range(seeds):
            given = part.points if noise is None else scanned(part, points, noise, seed)
            posed = Rotation.random(rng=seed).apply(given).astype(np.float32)
            start = time.perf_counter()
            solid = primitiva.solid(posed, part.triangles if noise is None else None)
            primitiva.write(solid, path)
            seconds, found = time.perf_counter() - start, read_step(path)
            volumes = found.volume, primitiva.replay(solid.history).volume if solid.history else np.nan
            error, replay_error = (100 * abs(volume / part.volume - 1) for volume in volumes)
            same = Counter(found.kinds) == Counter(part.kinds)
            yield Outcome(found.valid and found.bodies > 0, same, error, replay_error, seconds)


def print_parts(conditions: list[str], points: int, seeds: int, path: Path) -> None:
    """The errors of volume are the largest, and the seconds the median."""
    print_head("Input", "Runs", "Valid", "True faces", "STEP error, %", "Histories", "Replay error, %", "Seconds")
    for condition in conditions:
        valid, same, errors, replays, seconds = np.array(list(outcomes(NOISES[condition], points, seeds, path))).T
        counts = len(valid), int(valid.sum()), int(same.sum())
        print_row(
            condition, *counts, errors.max(), int(np.isfinite(replays).sum()), np.nanmax(replays), np.median(seconds)
        )


def print_files(sources: list[Path], path: Path) -> None:
    """The time is that of the whole command."""
    print_head("File", "Valid", "Faces", "Volume against the mesh, %", "Seconds")
    for source in sources:
        start = time.perf_counter()
        subprocess.run([sys.executable, "-m", "primitiva", "solid", source, "-o", path, "--quiet"], check=True)
        seconds, found, mesh = time.perf_counter() - start, read_step(path), primitiva.read(source)
        volume = trimesh.Trimesh(mesh.points, mesh.faces).volume * (1000 * (mesh.units or 0.001)) ** 3
        print_row(
            source.name, "yes" if found.valid else "no", len(found.kinds), 100 * (found.volume / volume - 1), seconds
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("meshes", nargs="*", type=Path, help="closed meshes, in place of the modelled parts")
    parser.add_argument("--conditions", nargs="+", choices=NOISES, default=["mesh", "fine"])
    parser.add_argument("--points", type=int, default=50_000)
    parser.add_argument("--seeds", type=int, default=1)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        if arguments.meshes:
            print_files(arguments.meshes, Path(folder, "part.step"))
        else:
            print_parts(arguments.conditions, arguments.points, arguments.seeds, Path(folder, "part.step"))


if __name__ == "__main__":
    main()
