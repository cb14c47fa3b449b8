"""How well the standard errors of measurements between two primitives cover their true errors."""

import argparse
from collections.abc import Iterator
from dataclasses import replace
from itertools import combinations, product

import numpy as np

import primitiva
from primitiva import Primitive

from .clouds import Cloud, generate
from .tables import print_head, print_row

_KINDS = ("plane", "cylinder", "sphere")
_PURITY = 0.9  # of a primitive's points are from one true surface, or it is matched with none


def with_truths(cloud: Cloud) -> Iterator[tuple[Primitive, Primitive]]:
    """Each primitive that is found, and the same patch moved onto its true surface."""
    model = primitiva.detect(cloud.points)
    for label, found in enumerate(model.primitives):
        votes = np.bincount(cloud.labels[model.labels == label] + 1, minlength=2)[1:]
        truth = cloud.primitives[votes.argmax()]
        if found.kind != truth["kind"] or found.kind not in _KINDS or votes.max() < _PURITY * votes.sum():
            continue
        origin = np.array(truth.get("center", found.extent.origin))
        if direction := list(truth.get("normal", truth.get("axis", ()))):
            along = np.multiply(direction, (origin - truth["point"]) @ direction)
            origin = origin - along if found.kind == "plane" else truth["point"] + along
        parameters = {name: truth[name] for name in found.parameters}
        yield found, replace(found, parameters=parameters, extent=replace(found.extent, origin=origin.tolist()))


def misses(cloud: Cloud) -> Iterator[float]:
    """The true error of every measurement of every pair, in its standard errors."""
    for (first, true_first), (second, true_second) in combinations(list(with_truths(cloud)), 2):
        truths = primitiva.measure(true_first, true_second)
        for name, found in primitiva.measure(first, second).items():
            if name in truths and name != "parallelism":  # which needs the true outline
                yield abs(found.value - truths[name].value) / found.standard_error


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--points", type=int, default=60_000)
    points = parser.parse_args().points
    print_head("Condition", "Measurements", "Within 2 standard errors", "RMS miss, in standard errors")
    for condition in ("fine", "rough", "laser"):
        clouds = (generate(scene, condition, points, seed) for scene, seed in product(("plate", "shaft"), range(2)))
        found = np.array([miss for cloud in clouds for miss in misses(cloud)])
        print_row(condition, len(found), float(np.mean(found < 2)), float(np.sqrt(np.mean(found**2))))


if __name__ == "__main__":
    main()
