"""Angular errors of the normals that are told from one photograph, against those of its depth image.

python -m benchmarks.normals FOLDER [FOLDER ...] [--model FILE] [--frames N]
"""

import argparse
import time
from collections import defaultdict
from pathlib import Path

import numpy as np

from primitiva.detectors.arrays import Singles
from primitiva.detectors.photo.camera import calibrate
from primitiva.detectors.photo.normals import predict
from primitiva.detectors.photo.patches.examples import depth_normals
from primitiva.detectors.photo.patches.model import NormalModel
from primitiva.formats.normal_models import read_model
from primitiva.formats.rgbd import Frame, read_frames

from .tables import print_head, print_row

_CROP = np.array([[45, 471], [41, 601]]) / [[480], [640]]  # the part of a Kinect's picture that has depth
_LIMITS = (11.25, 22.5, 30)
_COVERAGES = (10, 25, 50, 75, 100)
_VARIANTS = ("constant", "sparse", "dense", "manhattan", "refined")


def measure(frame: Frame, model: NormalModel) -> dict[str, Singles]:
    """For every second pixel whose normal is known: each variant's error, or NaN for no answer, and the confidence."""
    calibration = calibrate(frame.picture)
    start = time.process_time()
    found = predict(frame.picture, model, calibration)
    refined = found.normals
    seconds = np.float32([time.process_time() - start])
    truth = depth_normals(frame.depth, frame.camera)
    (top, bottom), (left, right) = (_CROP * np.array(frame.depth.shape)[:, None]).round().astype(int)
    known = np.zeros(frame.depth.shape, bool)
    known[top:bottom:2, left:right:2] = True
    known &= truth.any(axis=2)
    maps = (np.broadcast_to(np.float32([0, 0, -1]), truth.shape), found.sparse, found.dense, found.manhattan, refined)
    measures = {"confidence": found.confidence[known], "seconds": seconds}
    for name, normals in zip(_VARIANTS, maps, strict=True):
        angles = np.degrees(np.arccos((normals[known] * truth[known]).sum(axis=1).clip(-1, 1)))
        measures[name] = np.where(normals[known].any(axis=1), angles, np.nan)
    return measures


def columns(angles: Singles) -> list[str]:
    """Those of Fouhey, Gupta and Hebert."""
    shares = [100 * np.mean(angles < limit) for limit in _LIMITS]
    return [f"{figure:.1f}" for figure in (angles.mean(), np.median(angles), np.mean(angles**2) ** 0.5, *shares)]


def report(folders: list[Path], model: NormalModel, most: int) -> None:
    parts = defaultdict(list)
    for frames in map(read_frames, folders):
        count = min(len(frames), most)
        for number in range(count):
            for name, values in measure(frames[number * len(frames) // count], model).items():
                parts[name].append(values)
    pooled = {name: np.concatenate(values) for name, values in parts.items()}
    print(f"{len(pooled['seconds'])} frames; {np.median(pooled['seconds']):.2f} s for each, without calibration")

    names = ("Mean", "Median", "RMSE", *(f"% < {limit}" for limit in _LIMITS))
    print_head("Variant", "% covered", *names)
    for name in _VARIANTS:
        covered = np.isfinite(pooled[name])
        print_row(name, f"{100 * covered.mean():.0f}", *columns(pooled[name][covered]))
    print_head("% covered, surest first", "Mean confidence", *names)
    order = np.argsort(-pooled["confidence"])
    for coverage in _COVERAGES:
        surest = order[: len(order) * coverage // 100]
        print_row(coverage, float(pooled["confidence"][surest].mean()), *columns(pooled["refined"][surest]))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", type=Path, nargs="+")
    parser.add_argument("--model", type=Path)
    parser.add_argument("--frames", type=int, default=1000, help="Take at most this many of each folder")
    arguments = parser.parse_args()
    report(arguments.folders, read_model(arguments.model), arguments.frames)
