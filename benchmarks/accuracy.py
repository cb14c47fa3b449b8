"""Score Primitiva and CGAL's Efficient RANSAC on the same clouds, in one run."""

import argparse
import itertools
import time
from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import partial

import numpy as np

import primitiva
from primitiva.options import METHODS

from .clouds import CONDITIONS, Cloud, generate
from .detection import Detection
from .scenes import SCENES
from .scoring import Score, score
from .tables import print_head, print_row

PEER = "CGAL"
MEASURES = ("F1", "IoU", "Fit error", "Clutter", "Seconds", "Speed")
Detector = Callable[[Cloud], Detection]


@dataclass
class Result:
    score: Score
    seconds: float
    speed: float  # the peer's seconds over these


def run_primitiva(cloud: Cloud, method: str) -> Detection:
    start = time.perf_counter()
    model = primitiva.detect(cloud.points, method=method)
    seconds = time.perf_counter() - start
    return Detection(model.to_dict()["primitives"], model.labels, seconds)


def run_peer(cloud: Cloud, name: str, tuned: bool) -> Detection:
    """A fresh run after the search, so that the search's luck does not count."""
    from . import peer

    return peer.detect(cloud, peer.tuned_for(cloud, name) if tuned else peer.Settings())


def compare(cloud: Cloud, detectors: dict[str, Detector]) -> dict[str, Result]:
    detections = {name: detect(cloud) for name, detect in detectors.items()}
    peer_seconds = detections[PEER].seconds if PEER in detections else np.nan
    return {
        name: Result(score(cloud, found.primitives, found.labels), found.seconds, peer_seconds / found.seconds)
        for name, found in detections.items()
    }


def summary(results: list[Result]) -> list[float]:
    """The `MEASURES`: means of scores, the median fit error, and geometric means of times."""
    scores = [result.score for result in results]
    return [
        _over_known(np.mean, (one.f1 for one in scores)),
        _over_known(np.mean, (one.iou for one in scores)),
        _over_known(np.median, (one.fit_error for one in scores)),
        _over_known(np.mean, (one.clutter_taken for one in scores)),
        *np.exp(np.log([(result.seconds, result.speed) for result in results]).mean(axis=0)),
    ]


def _over_known(average: Callable[[list[float]], float], values: Iterable[float]) -> float:
    known = [value for value in values if not np.isnan(value)]
    return float(average(known)) if known else np.nan


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter)
    parser.add_argument("--scenes", nargs="+", choices=SCENES, default=list(SCENES), help="what to scan")
    parser.add_argument("--conditions", nargs="+", choices=CONDITIONS, default=list(CONDITIONS), help="how to scan it")
    parser.add_argument("--seeds", nargs="+", type=int, default=[0], help="one layout of each scene for each")
    parser.add_argument("--points", type=int, default=200_000, help="in each cloud")
    parser.add_argument("--methods", nargs="+", choices=METHODS, default=["auto"], help="Primitiva's")
    parser.add_argument(
        "--peer",
        choices=("tuned", "fixed", "none"),
        default="tuned",
        help="CGAL with the best settings for each cloud; with the start of that search; or not at all",
    )
    return parser


def main(argv: list[str] | None = None) -> None:
    arguments = _parser().parse_args(argv)
    detectors: dict[str, Detector] = {method: partial(run_primitiva, method=method) for method in arguments.methods}
    compare(generate("shapes", points=20_000), detectors)  # loads or compiles the kernels, outside the timings

    results = defaultdict(list)
    print_head("Condition", "Scene", "Seed", "Detector", "True", "Found", *MEASURES)
    for condition, scene, seed in itertools.product(arguments.conditions, arguments.scenes, arguments.seeds):
        if arguments.peer != "none":
            name = f"{scene}/{condition}/{arguments.points}/{seed}"
            detectors[PEER] = partial(run_peer, name=name, tuned=arguments.peer == "tuned")
        for name, result in compare(generate(scene, condition, arguments.points, seed), detectors).items():
            results[condition, name].append(result)
            print_row(condition, scene, seed, name, result.score.true, result.score.found, *summary([result]))

    print_head("Condition", "Detector", *MEASURES)
    for (condition, name), group in results.items():
        print_row(condition, name, *summary(group))


if __name__ == "__main__":
    main()
