"""Measure every method on the same clouds: the tables of docs/methods.md."""

import argparse
import itertools
import time
from collections import defaultdict

import numpy as np

import primitiva
from primitiva.comparison import measure
from primitiva.options import METHODS

from .clouds import CONDITIONS, Cloud, generate
from .scenes import SCENES
from .scoring import score
from .tables import print_head, print_row

MEASURES = ("F1", "Explained", "RMS error", "Hausdorff", "Count", "Seconds")


def measures(cloud: Cloud, method: str) -> list[float]:
    """The `MEASURES`: the error in noise sigmas, the distance in percent of the diagonal, the count over the true."""
    start = time.process_time()  # of one thread, which other work on the machine hardly changes
    model = primitiva.detect(cloud.points, method=method, threads=1)
    trial = measure(model, primitiva.Capture(cloud.points), time.process_time() - start)
    judged = score(cloud, model.to_dict()["primitives"], model.labels)
    rms_error, hausdorff = np.array([trial.rms_error, trial.hausdorff], float)
    return [
        judged.f1,
        trial.explained,
        rms_error / cloud.noise if cloud.noise else np.nan,
        100 * hausdorff / cloud.diagonal,
        judged.found / judged.true,
        trial.seconds,
    ]


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter)
    parser.add_argument("--methods", nargs="+", choices=METHODS, default=list(METHODS), help="what to measure")
    parser.add_argument("--scenes", nargs="+", choices=SCENES, default=list(SCENES), help="the kinds of layout")
    parser.add_argument(
        "--conditions", nargs="+", choices=CONDITIONS, default=["fine", "rough", "laser"], help="one table for each"
    )
    parser.add_argument("--seeds", nargs="+", type=int, default=[0], help="figures are means over these layouts")
    parser.add_argument("--points", type=int, default=200_000, help="the size of a cloud")
    return parser


def main(argv: list[str] | None = None) -> None:
    arguments = _parser().parse_args(argv)
    for condition in arguments.conditions:
        primitiva.compare(generate("shapes", condition, 20_000).points, methods=arguments.methods)  # loads the kernels
        results = defaultdict(list)
        for scene, seed in itertools.product(arguments.scenes, arguments.seeds):
            cloud = generate(scene, condition, arguments.points, seed)
            for method in arguments.methods:
                results[method].append(measures(cloud, method))
        print_head(f"`{condition}`", *MEASURES, *(f"F1 {scene}" for scene in arguments.scenes))
        for method, rows in results.items():
            by_scene = np.reshape(rows, (len(arguments.scenes), -1, len(MEASURES))).mean(axis=1)
            print_row(f"`{method}`", *by_scene.mean(axis=0), *by_scene[:, 0])


if __name__ == "__main__":
    main()
