"""F1 of each class of furniture in scanned rooms, and the times of a large room and of training."""

import argparse
import subprocess
import sys
import tempfile
import timeit
from collections import Counter
from dataclasses import replace
from functools import partial
from itertools import groupby
from pathlib import Path

import numpy as np
from manifold3d import Manifold
from scipy.optimize import linear_sum_assignment

import primitiva
from primitiva.detectors.structure.furniture import Library, built_in
from primitiva.detectors.structure.objects.training import train
from primitiva.formats.capture import Capture
from primitiva.formats.library import read_library

from .export import write_ply
from .scenes.furnished import LAYOUTS, Scan, furnished
from .scenes.lived_in import depth_frame, lived_in
from .tables import print_head, print_row

ROOMS = (*LAYOUTS, "lived-in", "frame")

_LEAST_IOU = 0.25
_LEAST_SHARE, _FEWEST = 1 / 4000, 100  # of the points; a piece with fewer is hidden, and counts neither way
_FRAMES = 5
_CELLS = (np.indices((15, 15, 15)).reshape(3, -1).T + 0.5) / 15 - 0.5

Tally = Counter[tuple[str, str]]  # by class and outcome: "hit", "missed" or "false"


def overlap(one: dict, other: dict) -> float:
    """The IoU of two oriented boxes."""
    first, second = (
        Manifold.cube(box["size"], True).transform(np.column_stack([*box["axes"], box["center"]]))
        for box in (one, other)
    )
    shared = (first ^ second).volume()
    return shared / (first.volume() + second.volume() - shared)


def overlaps(box: dict, centers: np.ndarray, axes: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    """Those with each of many, counted on a grid in the first: quick, and right to about a tenth."""
    points, volume = (_CELLS * box["size"]) @ box["axes"] + box["center"], np.prod(box["size"])
    is_inside = np.abs(axes @ points.T - axes @ centers[..., None]) <= sizes[..., None] / 2
    shared = is_inside.all(axis=1).mean(axis=1) * volume
    return shared / (volume + sizes.prod(axis=1) - shared)


def rooms_from(seed: int, count: int) -> list[tuple[str, int]]:
    """Kinds and seeds: so many of each kind, but more frames, as a frame shows few pieces."""
    return [(kind, seed + room) for kind in ROOMS for room in range(count * (_FRAMES if kind == "frame" else 1))]


def scan_of(kind: str, seed: int, furniture: Library | None, count: int) -> Scan:
    if kind == "frame":
        return depth_frame(seed, furniture)
    return lived_in(seed, count, furniture) if kind == "lived-in" else furnished(kind, seed, count, furniture)


def capture_of(scan: Scan, kind: str, *, is_sighted: bool) -> Capture:
    """A frame states its unit and its up axis, as it shows too little for them to be found."""
    capture = Capture(scan.points, viewpoint=scan.viewpoints[0] if is_sighted else None)
    return replace(capture, units=1.0, up="z") if kind == "frame" else capture


def shown(scan: Scan) -> np.ndarray:
    """Whether each piece has enough points to count."""
    counts = np.bincount(scan.labels + 1, minlength=len(scan.pieces) + 1)[1:]
    return counts >= max(_LEAST_SHARE * len(scan.points), _FEWEST)


def tally(scan: Scan, groups: list[dict]) -> Tally:
    """Pair the true pieces of each class one to one with the items among a scene's groups."""
    items = [group for group in groups if group["type"] == "item" and group["kind"] != "unknown"]
    is_seen = shown(scan)
    counts: Tally = Counter()
    for kind in {item["kind"] for item in items} | {piece.kind for piece in scan.pieces} - {"clutter"}:
        true = [index for index, piece in enumerate(scan.pieces) if piece.kind == kind]
        found = [item for item in items if item["kind"] == kind]
        fits = [overlap(scan.pieces[index].box, item) >= _LEAST_IOU for index in true for item in found]
        fits = np.reshape(fits, (len(true), len(found))).astype(bool)
        rows, columns = linear_sum_assignment(fits * (1 + is_seen[true, None]), maximize=True)
        is_hit = is_seen[true][rows[fits[rows, columns]]]
        counts[kind, "hit"] = int(is_hit.sum())
        counts[kind, "missed"] = int(is_seen[true].sum() - is_hit.sum())
        counts[kind, "false"] = len(found) - len(is_hit)
    return counts


def f1(counts: Tally, kind: str) -> float:
    hits, errors = 2 * counts[kind, "hit"], counts[kind, "missed"] + counts[kind, "false"]
    return hits / (hits + errors) if hits + errors else np.nan


def _print_scores(rooms: list[tuple[str, int]], count: int, furniture: Library | None, library: Path | None) -> None:
    classes = list(furniture or built_in())
    print_head("Rooms", *classes, "Mean F1", "Found", "Missed", "False")
    for kind, alike in groupby(rooms, key=lambda room: room[0]):
        counts: Tally = Counter()
        for _, seed in alike:
            scan = scan_of(kind, seed, furniture, count)
            found = primitiva.scene(capture_of(scan, kind, is_sighted=kind == "frame"), library=library)
            counts += tally(scan, found.to_dict()["groups"])
        scores = [f1(counts, one) for one in classes]
        totals = [sum(n for (_, one), n in counts.items() if one == outcome) for outcome in ("hit", "missed", "false")]
        print_row(kind, *scores, float(np.nanmean(scores)), *totals)


def _print_times(furniture: Library | None, library: Path | None) -> None:
    points = furnished("plain", 0, 1_000_000, furniture).points
    print_head("Work", "Seconds, the best of 3")
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder, "room.ply")
        write_ply(points, source)
        command = [sys.executable, "-m", "primitiva", "scene", source, "-o", source.with_suffix(".json")]
        command += ["--library", library] if library else []
        works = {
            "A million points, in Python": partial(primitiva.scene, points, library=library),
            "A million points, by the command": partial(subprocess.run, command, check=True, capture_output=True),
        }
        for kind, examples in (read_library(library) if library else built_in()).items():
            works[f"Training {kind}, of {len(examples)} examples"] = partial(train, kind, examples)
        for name, work in works.items():
            print_row(name, min(timeit.repeat(work, number=1, repeat=3)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rooms", type=int, default=8, help="of each kind")
    parser.add_argument("--seed", type=int, default=0, help="of the first room")
    parser.add_argument("--points", type=int, default=400_000)
    parser.add_argument("--furniture", type=Path, help="a folder of meshes to furnish with, in place of generated ones")
    parser.add_argument("--library", type=Path, help="a folder of meshes to train on, in place of the built-in ones")
    parser.add_argument("--only", choices=("scores", "times"))
    given = parser.parse_args()
    furniture = read_library(given.furniture) if given.furniture else None
    if given.only != "times":
        _print_scores(rooms_from(given.seed, given.rooms), given.points, furniture, given.library)
    if given.only != "scores":
        _print_times(furniture, given.library)


if __name__ == "__main__":
    main()
