"""Rooms, walls, doors and windows of simulated flats, against their true plans."""

import argparse
from collections import defaultdict
from collections.abc import Sequence

import numpy as np
import shapely
from scipy.spatial.transform import Rotation

import primitiva
from primitiva.detectors.assemblies.groups import Group, transformed

from .scenes.flats import Flat, Hole, flat
from .tables import print_head, print_row


def _among_outliers(truth: Flat, count: int, noise: float, rng: np.random.Generator) -> np.ndarray:
    points = truth.scanned(count, noise, rng)
    return np.vstack([points, rng.uniform(points.min(axis=0), points.max(axis=0), (count // 10, 3))])


def _without_ceiling(truth: Flat, count: int, noise: float, rng: np.random.Generator) -> np.ndarray:
    points = truth.scanned(count, noise, rng)
    return points[points[:, 2] < 2.3]


FAMILIES = {  # the flat's options, how its points are taken, how many, and their noise
    "scanned": ({}, Flat.scanned, 800_000, 0.003),
    "sparse and noisy": ({}, Flat.scanned, 200_000, 0.008),
    "two storeys, gable roof": ({"rooms": 4, "storeys": 2, "attic": True}, Flat.scanned, 1_000_000, 0.003),
    "10% outliers": ({}, _among_outliers, 800_000, 0.003),
    "cut off at 2.3 m": ({}, _without_ceiling, 800_000, 0.003),
    "sampled all over": ({}, Flat.sampled, 800_000, 0.002),
}
_PLACED, _SIZED = 0.1, 0.1  # how far an opening's middle, and its width and height, may be off


def generate(family: str, seed: int) -> tuple[Flat, np.ndarray, np.ndarray]:
    """The flat, its points at a random heading, and the rotation that gave them this."""
    options, take, count, noise = FAMILIES[family]
    rng = np.random.default_rng(seed)
    truth, turn = flat(rng, **options), Rotation.from_euler("z", rng.uniform(0, 2 * np.pi)).as_matrix()
    return truth, take(truth, count, noise, rng) @ turn.T, turn


def _is(hole: Hole, group: Group) -> bool:
    offsets = np.abs(np.dot(group["axes"], hole.center - group["center"])) - [0, group["size"][1] / 2, 0]
    sizes = np.abs(np.subtract(group["size"][::2], [hole.width, hole.height]))
    return bool(group["kind"] == hole.kind and offsets.max() < _PLACED and sizes.max() < _SIZED)


def score(truth: Flat, groups: Sequence[Group], turn: np.ndarray) -> dict[str, list[float]]:
    """For each true room its errors, which are infinite if it was missed; for each opening whether it is right."""
    rooms = [np.dot(group["outline"], turn) for group in groups if group["kind"] == "room"]
    scores: dict[str, list[float]] = {"position": [], "area": [], "rooms": [len(rooms)]}
    for shape, floor in truth.rooms:
        found = [shapely.Polygon(outline[:, :2]) for outline in rooms if abs(outline[0, 2] - floor) < 0.1]
        best = max(found, key=lambda one: (one & shape).area, default=None)
        scores["position"].append(shapely.hausdorff_distance(best.exterior, shape.exterior) if best else np.inf)
        scores["area"].append(abs(best.area / shape.area - 1) if best else np.inf)
    for kind in ("door", "window"):
        holes = [hole for hole in truth.holes if hole.kind == kind]
        found = [transformed(group, turn.T, 1, np.zeros(3)) for group in groups if group["kind"] == kind]
        scores[f"{kind}s found"] = [
            any(_is(hole, group) and len(group["rooms"]) == hole.rooms for group in found) for hole in holes
        ]
        scores[f"{kind}s right"] = [any(_is(hole, group) for hole in holes) for group in found]
    return scores


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, nargs=2, default=(100, 105), metavar=("FIRST", "STOP"))
    seeds = range(*parser.parse_args().seeds)
    shares = [f"{kind}s {what}" for kind in ("door", "window") for what in ("found", "right")]
    print_head("Flats", "Rooms", "Within 1 cm", "Median, mm", "Area within 1%", *map(str.capitalize, shares))
    for family in FAMILIES:
        scores = defaultdict(list)
        for seed in seeds:
            truth, points, turn = generate(family, seed)
            for name, values in score(truth, primitiva.scene(points).groups, turn).items():
                scores[name] += values
        position, area = np.array(scores["position"]), np.array(scores["area"])
        counts = [position < 0.01, area < 0.01, *(scores[name] for name in shares)]
        cells = [f"{sum(flags)} of {len(flags)}" for flags in counts]
        rooms = f"{sum(scores['rooms'])} for {len(area)}"
        print_row(family, rooms, cells[0], f"{1000 * np.median(position):.1f}", *cells[1:])


if __name__ == "__main__":
    main()
