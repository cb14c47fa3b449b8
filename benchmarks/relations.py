"""Measure how true the relations are, and what regularizing gains: the table of docs/relations.md."""

import argparse
import itertools
import time
from collections import defaultdict
from typing import Any

import numpy as np

import primitiva
from primitiva import Model
from primitiva.detectors.relations.finding import find
from primitiva.detectors.relations.fits import fits_of

from .clouds import CONDITIONS, Cloud, generate
from .geometry import Shape, miss, tilt
from .scenes import SCENES
from .tables import print_head, print_row

TRUE = 1e-6  # a relation is true if the true primitives miss it by no more, in radians or in diagonals
COLUMNS = ("Relations", "Unjudged", "True", "Parallels found", "Axis error", "Radius error", "Find ms", "Regularize ms")


def true_shapes(cloud: Cloud, model: Model) -> list[Shape | None]:
    """For each primitive, the true one of its kind that most of its points are on."""
    shapes = []
    for label, primitive in enumerate(model.primitives):
        votes = np.bincount(cloud.labels[model.labels == label] + 1)
        true = cloud.primitives[votes.argmax() - 1] if votes.argmax() and 2 * votes.max() > votes.sum() else None
        shapes.append(true if true and true["kind"] == primitive.kind else None)
    return shapes


def is_true(relation: dict[str, Any], truth: list[Shape | None], size: float) -> bool | None:
    """A class is true only if every pair in it is. Members that match no true primitive cannot be judged."""
    known = [shape for member in relation["members"] if (shape := truth[member])]
    if len(known) < (len(relation["members"]) if relation["kind"] in ("mirror", "equal_spacing") else 2):
        return None
    return miss(relation, known, size) < TRUE


def errors(model: Model, truth: list[Shape | None], size: float) -> dict[str, list[float]]:
    """Of the axes of curved primitives in radians, and of their radii in diagonals."""
    pairs = [(one.parameters, true) for one, true in zip(model.primitives, truth, strict=True) if true]
    return {
        "axis": [tilt(found, true) for found, true in pairs if "axis" in found],
        "radius": [abs(found[key] - true[key]) / size for found, true in pairs for key in found if "radius" in key],
    }


def parallels_found(model: Model, truth: list[Shape | None]) -> list[bool]:
    """For each pair that is truly parallel, whether one class holds both."""
    classes = {one: id(it) for it in model.relations if it["kind"] == "parallel" for one in it["members"]}
    directed = [(one, true) for one, true in enumerate(truth) if true and true["kind"] != "sphere"]
    pairs = itertools.combinations(directed, 2)
    return [classes.get(a, a) == classes.get(b, b) for (a, one), (b, other) in pairs if tilt(one, other) < TRUE]


def measures(cloud: Cloud) -> dict[str, list[Any]]:
    plain = primitiva.detect(cloud.points)
    regular, truth = primitiva.regularize(plain, cloud.points), true_shapes(cloud, plain)
    before, after = (errors(model, truth, cloud.diagonal) for model in (plain, regular))
    return {
        "verdicts": [is_true(relation, truth, cloud.diagonal) for relation in regular.relations],
        "parallels": parallels_found(regular, truth),
        **{f"{name} before": values for name, values in before.items()},
        **{f"{name} after": values for name, values in after.items()},
        "find": [min(_milliseconds(lambda: find(fits_of(plain, False))) for _ in range(5))],
        "regularize": [_milliseconds(lambda: primitiva.regularize(plain, cloud.points))],
    }


def _milliseconds(work: Any) -> float:
    start = time.perf_counter()
    work()
    return 1000 * (time.perf_counter() - start)


def _row(pooled: dict[str, list[Any]]) -> list[Any]:
    judged = [verdict for verdict in pooled["verdicts"] if verdict is not None]
    shares = (f"{np.mean(values):.1%}" if values else "-" for values in (judged, pooled["parallels"]))
    ratios = (np.median(pooled[f"{name} after"]) / np.median(pooled[f"{name} before"]) for name in ("axis", "radius"))
    times = (f"{np.median(pooled[name]):.1f}" for name in ("find", "regularize"))
    return [len(pooled["verdicts"]), len(pooled["verdicts"]) - len(judged), *shares, *ratios, *times]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter)
    parser.add_argument("--scenes", nargs="+", choices=SCENES, default=["shaft", "plate"], help="Pool these")
    parser.add_argument("--conditions", nargs="+", choices=CONDITIONS, default=["fine", "rough"])
    parser.add_argument("--points", type=int, default=200_000, help="In each cloud")
    parser.add_argument("--seeds", type=int, default=4, help="Clouds of each scene")
    arguments = parser.parse_args()
    print_head("Condition", *COLUMNS)
    for condition in arguments.conditions:
        pooled = defaultdict(list)
        for scene, seed in itertools.product(arguments.scenes, range(arguments.seeds)):
            for name, values in measures(generate(scene, condition, arguments.points, seed)).items():
                pooled[name] += values
        print_row(condition, *_row(pooled))


if __name__ == "__main__":
    main()
