"""F1 of each class of furniture in scanned rooms, and the times of a large room and of training."""

import argparse
import subprocess
import sys
import tempfile
import timeit
from collections import Counter
from functools import partial
from pathlib import Path

import numpy as np
from scipy.optimize import linear_sum_assignment

import primitiva
from primitiva.detectors.structure.furniture import Library, built_in
from primitiva.detectors.structure.objects.training import train
from primitiva.formats.library import read_library

from .export import write_ply
from .scenes.furnished import LAYOUTS, Scan, furnished
from .tables import print_head, print_row

_LEAST_IOU = 0.25
_LEAST_SHARE = 1 / 4000  # of the points; a piece with fewer is hidden, and counts neither way
_CELLS = (np.indices((20, 20, 20)).reshape(3, -1).T + 0.5) / 20 - 0.5

Tally = Counter[tuple[str, str]]  # by class and outcome: "hit", "missed" or "false"


def overlap(one: dict, other: dict) -> float:
    """The IoU of two oriented boxes, counted on a grid in the smaller."""
    small, large = sorted((one, other), key=lambda box: np.prod(box["size"]))
    points = (_CELLS * small["size"]) @ small["axes"] + small["center"]
    is_inside = (np.abs((points - large["center"]) @ np.transpose(large["axes"])) <= np.divide(large["size"], 2)).all(1)
    shared = is_inside.mean() * np.prod(small["size"])
    return float(shared / (np.prod(small["size"]) + np.prod(large["size"]) - shared))


def tally(scan: Scan, groups: list[dict]) -> Tally:
    """Pair the true pieces of each class one to one with the items among a scene's groups."""
    items = [group for group in groups if group["type"] == "item" and group["kind"] != "unknown"]
    is_seen = np.bincount(scan.labels + 1, minlength=len(scan.pieces) + 1)[1:] >= _LEAST_SHARE * len(scan.points)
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


def _print_scores(seeds: range, count: int, furniture: Library | None, library: Path | None) -> None:
    kinds = list(furniture or built_in())
    print_head("Rooms", *kinds, "Mean F1", "Found", "Missed", "False")
    for layout in LAYOUTS:
        counts: Tally = Counter()
        for seed in seeds:
            scan = furnished(layout, seed, count, furniture)
            counts += tally(scan, primitiva.scene(scan.points, library=library).to_dict()["groups"])
        scores = [f1(counts, kind) for kind in kinds]
        totals = [sum(n for (_, one), n in counts.items() if one == outcome) for outcome in ("hit", "missed", "false")]
        print_row(layout, *scores, float(np.nanmean(scores)), *totals)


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
    parser.add_argument("--rooms", type=int, default=8, help="of each layout")
    parser.add_argument("--seed", type=int, default=0, help="of the first room")
    parser.add_argument("--points", type=int, default=400_000)
    parser.add_argument("--furniture", type=Path, help="a folder of meshes to furnish with, in place of generated ones")
    parser.add_argument("--library", type=Path, help="a folder of meshes to train on, in place of the built-in ones")
    parser.add_argument("--only", choices=("scores", "times"))
    given = parser.parse_args()
    furniture = read_library(given.furniture) if given.furniture else None
    if given.only != "times":
        _print_scores(range(given.seed, given.seed + given.rooms), given.points, furniture, given.library)
    if given.only != "scores":
        _print_times(furniture, given.library)


if __name__ == "__main__":
    main()
