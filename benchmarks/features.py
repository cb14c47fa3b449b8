"""Precision and recall of the built-in features, by points: in simulated halls, and in a labelled aerial scan."""

import argparse
import time
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy.spatial import KDTree

import primitiva
from primitiva.commands.scene import site_of
from primitiva.detectors.structure.elements import Element, Stairs
from primitiva.detectors.structure.features.matching import find_features
from primitiva.detectors.structure.graph import Graph, structure_graph
from primitiva.detectors.structure.site import Site
from primitiva.formats.capture import Capture
from primitiva.formats.features import load_declarations
from primitiva.options import COMMON, SCENE, resolve

from .frames import Array
from .scenes.furnished import furnished
from .scenes.halls import SEEN, hall
from .tables import print_head, print_row

_AERIAL = ("ground", "tree", "roof")  # CGAL's labels 0 to 2; the points of -1 have none
_VERTEX = np.dtype([("point", "<f8", 3), ("color", "u1", 3), ("label", "<i4")])


def surveyed(points: Array) -> Site:
    return site_of(Capture(points), resolve(SCENE + COMMON, {"units": "m"}))


def kinds_at(points: Array, site: Site, graph: Graph, features: Sequence[Element]) -> NDArray[np.str_]:
    """The feature of each of the input's points, or an empty text."""
    kinds = np.full(len(graph.segments) + 1, "", "U40")
    for feature in features:
        kinds[feature.segments] = feature.kind
    return kinds[graph.segments.labels[KDTree(site.points).query(site.frame.level(points))[1]]]


def _found(points: Array) -> tuple[list[Element], NDArray[np.str_]]:
    site = surveyed(points)
    graph = structure_graph(site)
    features = find_features(site, graph, load_declarations())
    return features, kinds_at(points, site, graph, features)


def _print_scores(name: str, true: NDArray[np.str_], found: NDArray[np.str_]) -> None:
    for kind in sorted(set(true.tolist()) - {""}):
        hits = np.sum((true == kind) & (found == kind))
        print_row(name, kind, f"{hits / max(np.sum(found == kind), 1):.3f}", f"{hits / np.sum(true == kind):.3f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("aerial", nargs="?", type=Path, help="CGAL's b9_training.ply")
    parser.add_argument("--halls", type=int, default=12)
    arguments = parser.parse_args()
    halls = [hall(seed, SEEN[seed % 3], garden=seed % 2 == 1) for seed in range(100, 100 + arguments.halls)]
    features, kinds = zip(*(_found(one.points) for one in halls), strict=True)
    print_head("Input", "Feature", "Precision", "Recall")
    _print_scores("halls", np.concatenate([one.kinds for one in halls]), np.concatenate(kinds))
    if arguments.aerial:
        labels = np.frombuffer(arguments.aerial.read_bytes().partition(b"end_header\n")[2], _VERTEX)["label"]
        found = _found(primitiva.read(arguments.aerial).points)[1]
        _print_scores(arguments.aerial.name, np.take(_AERIAL, labels[labels >= 0]), found[labels >= 0])

    flights = [[one for one in found if isinstance(one, Stairs)] for found in features]
    pairs = [
        (true, own[0]) for true, own in zip(halls, flights, strict=True) if [one.steps for one in own] == [true.steps]
    ]
    rise, run = 1000 * np.abs([(one.rise - true.rise, one.run - true.run) for true, one in pairs]).max(axis=0)
    print(f"\n{len(pairs)} of {len(halls)} flights with every step; rise within {rise:.1f} mm, run within {run:.1f} mm")

    site, seconds = surveyed(furnished("hard", 0, 1_000_000).points), []
    for _ in range(3):
        start = time.process_time()
        find_features(site, structure_graph(site), load_declarations())
        seconds.append(time.process_time() - start)
    print(f"Graph and features of a room of a million points: {min(seconds):.2f} s of CPU")


if __name__ == "__main__":
    main()
