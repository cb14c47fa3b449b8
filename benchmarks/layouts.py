"""How well `photo` finds the camera, the boxes and the depth: on renders of boxes in a room, and on RGB-D frames."""

import argparse
import time
from collections.abc import Iterable
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.optimize import linear_sum_assignment

import primitiva
from primitiva.formats.rgbd import read_frames

from .cameras import turn_between
from .frames import Array, Frame
from .furniture import overlap
from .scenes.blocks import APART, CROWDED, LOOKS, Shot, boxes_in_a_room
from .tables import print_head, print_row

ARRANGEMENTS = {"apart": APART, "crowded": CROWDED}
SCORED_LOOKS = (*LOOKS, "clay")
_GOOD = 0.7  # IoU
_FALSE = 0.25
_NEAR = 0.1  # of the depth


class Score(NamedTuple):
    focal: float  # per cent
    rotation: float  # degrees
    overlaps: Array  # of each true box
    false: int
    placed: float  # the share of the pixels that have nearly their true depth


def true_world(box: dict, rotation: Array, position: Array, pose: Frame) -> dict:
    """The box where it is if its camera is the true one, so that an error of the camera moves it."""
    turn = rotation.T @ pose.axes
    return box | {"center": (box["center"] - position) @ turn + pose.origin, "axes": box["axes"] @ turn}


def depth_of(found: primitiva.Photo) -> Array:
    """Of each pixel's plane, or NaN."""
    camera, planes = found.camera, [plane.parameters for plane in found.primitives]
    rows = [np.divide(one["normal"], np.dot(one["normal"], one["point"] - camera.position)) for one in planes]
    rays = camera.resized(found.labels.shape[::-1]).rays(np.indices(found.labels.shape[::-1]).T)
    return 1 / (np.array([*rows, np.full(3, np.nan)])[found.labels] * rays).sum(axis=2)


def score(shot: Shot, found: primitiva.Photo) -> Score:
    camera = found.camera
    boxes = [
        true_world(one, camera.rotation, camera.position, shot.pose) for one in found.groups if one["kind"] == "box"
    ]
    table = np.reshape([overlap(true, box) for true in shot.boxes for box in boxes], (len(shot.boxes), len(boxes)))
    rows, columns = linear_sum_assignment(table, maximize=True)
    overlaps = np.bincount(rows, table[rows, columns], len(shot.boxes))
    return Score(
        100 * abs(camera.focal / shot.camera.fx - 1),
        turn_between(camera.rotation.T, shot.rotation),
        overlaps,
        len(boxes) - int((overlaps > _FALSE).sum()),
        float(np.mean(np.abs(depth_of(found) / shot.depth - 1) < _NEAR)),
    )


def _report_renders(name: str, shots: Iterable[Shot], model: Path | None) -> None:
    scores, times = [], []
    for shot in shots:
        start = time.perf_counter()
        found = primitiva.photo(shot.picture, camera_height=shot.pose.origin[2], model=model)
        times.append(time.perf_counter() - start)
        scores.append(score(shot, found))
    focal, rotation, overlaps, false, placed = zip(*scores, strict=True)
    overlaps, matched = np.concatenate(overlaps), np.less(focal, 5) & np.less(rotation, 2)
    camera = np.median(focal), np.median(rotation), int(matched.sum())
    boxes = len(overlaps), overlaps.mean(), int((overlaps >= _GOOD).sum()), sum(false)
    print_row(name, len(scores), *camera, *boxes, np.mean(placed), np.median(times))


def _report_frames(folder: Path, model: Path | None) -> None:
    """With the scale that fits best, as the camera's height is not known."""
    placed, flat, boxes, doubted = [], [], 0, 0
    for picture, depth, _ in read_frames(folder):
        found, is_known = primitiva.photo(picture, model=model), depth > 0
        for shares, guess in ((placed, depth_of(found)), (flat, 1)):
            ratios = np.nan_to_num(guess / depth)[is_known]
            shares.append(np.mean(np.abs(ratios - np.median(ratios)) < _NEAR * np.median(ratios)))
        boxes += sum(group["kind"] == "box" for group in found.groups)
        doubted += bool(found.doubt)
    print_row(folder.name, len(placed), doubted, boxes, np.mean(placed), np.mean(flat))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", nargs="*", type=Path, help="of RGB-D frames, of at most 640 pixels a side")
    parser.add_argument("--renders", type=int, default=40, help="of each kind")
    parser.add_argument("--looks", nargs="*", default=SCORED_LOOKS, choices=(*SCORED_LOOKS, "cycles"))
    parser.add_argument("--model", type=Path)
    given = parser.parse_args()
    if given.renders:
        camera = "Focal length, %", "Rotation, °", "Within 5% and 2°"
        print_head("Renders", "Count", *camera, "Boxes", "Mean IoU", "IoU of 0.7", "False", "Depth right", "Seconds")
        for name, arrangement in ARRANGEMENTS.items():
            for look in given.looks:
                shots = (boxes_in_a_room(seed, look, arrangement) for seed in range(given.renders))
                _report_renders(f"{look}, {name}", shots, given.model)
    if given.folders:
        print_head("Photographs", "Count", "Doubted", "Boxes", "Depth right", "With one depth for all")
    for folder in given.folders:
        _report_frames(folder, given.model)


if __name__ == "__main__":
    main()
