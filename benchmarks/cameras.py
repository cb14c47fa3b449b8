"""The error of the focal length and rotation that one picture gives: on renders, and on folders of RGB-D frames."""

import argparse
import time
from collections.abc import Iterable, Iterator
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy.spatial.transform import Rotation

from primitiva.detectors.photo.camera import calibrate
from primitiva.detectors.photo.patches.examples import depth_normals
from primitiva.formats.rgbd import read_frames

from .frames import Array
from .scenes.shaded import Shot, Style, shot
from .tables import print_head, print_row

STYLES = {
    "One colour to a face": Style(),
    "Aliased, turned boxes, roll": Style(aliased=True, turned=True, roll=10),
    "Level camera": Style(level=True),
    "Level camera, turned boxes": Style(level=True, turned=True),
    "Checkered floor, turned boxes": Style(checkered=True, turned=True),
    "Faint walls in noise": Style(contrast=0.15, noise=3),
    "One-point perspective": Style(square=True),
}
_QUARTER_TURNS = Rotation.create_group("C4").as_matrix()
_LEAST_SECOND = 0.05  # of a frame's normals, along the second of its axes


def turn_between(found: Array, true: Array) -> float:
    """In degrees, whichever wall is called the first."""
    return float(np.degrees(Rotation.from_matrix(_QUARTER_TURNS @ found @ true.T).magnitude().min()))


def manhattan_frame(normals: NDArray[np.floating]) -> Array | None:
    """The three axes that most normals (n, 3) lie along, with z up; or None if they do not settle them."""
    trials = Rotation.random(1500, rng=0).as_matrix()
    axes = trials[np.exp((np.abs(trials @ normals[::6].T).max(axis=1) - 1) / 0.03).sum(axis=1).argmax()]
    for limit in np.cos(np.radians(np.geomspace(20, 6, 12))):
        cosines = normals @ axes.T
        along = np.sign(cosines) * (np.abs(cosines) > limit)
        left, _, right = np.linalg.svd(along.T @ normals)
        axes = left @ right
    if np.median(np.abs(along).mean(axis=0)) < _LEAST_SECOND:
        return None
    _, y, z = axes[np.abs(axes[:, 1]).argsort()]
    up = -np.sign(z[1]) * z
    return np.array([np.cross(y, up), y, up])


def _photographs(folder: Path, every: int) -> Iterator[Shot]:
    frames = read_frames(folder)
    for index in range(0, len(frames), every):
        picture, depth, camera = frames[index]
        normals = depth_normals(depth, camera)[45:-10:8, 40:-40:8].reshape(-1, 3)  # the rim's depth is filled in
        axes = manhattan_frame(normals[normals.any(axis=1)])
        if axes is not None:
            yield Shot(picture, camera.fx, axes)


def _report(name: str, shots: Iterable[Shot]) -> None:
    rows = []
    for truth in shots:
        start = time.process_time()
        found = calibrate(truth.picture)
        seconds = time.process_time() - start
        errors = 100 * abs(found.focal / truth.focal - 1), turn_between(found.rotation, truth.rotation)
        rows.append((*errors, bool(found.assumed), bool(found.doubt), seconds))
    focal, turn, assumed, doubted, times = np.array(rows).T
    counts = (int(flags.sum()) for flags in ((focal < 5) & (turn < 2), turn < 5, assumed, doubted))
    print_row(name, len(rows), np.median(focal), np.median(turn), *counts, np.median(times))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="*", type=Path, help="of RGB-D frames, with their calibration")
    parser.add_argument("--renders", type=int, default=20, help="of each kind")
    parser.add_argument("--every", type=int, default=1, help="take every so many frames")
    arguments = parser.parse_args()
    counts = "Within 5% and 2°", "Within 5°", "Assumed", "Doubted"
    print_head("Pictures", "Count", "Focal length, %", "Rotation, °", *counts, "Seconds")
    for folder in arguments.folders:
        _report(folder.name, _photographs(folder, arguments.every))
    if seeds := range(arguments.renders):
        for name, style in STYLES.items():
            _report(name, (shot(seed, style) for seed in seeds))


if __name__ == "__main__":
    main()
