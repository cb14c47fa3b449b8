"""Solids of rooms and towns, and of any scans that are named: python -m benchmarks.buildings [FILE ...]"""

import sys
import time

import numpy as np
import trimesh

import primitiva
from primitiva.formats.capture import Capture

from .clouds import generate
from .tables import print_head, print_row

_PROBES, _NEAR = 1000, 2.0  # in tolerances


def report(name: str, capture: Capture) -> None:
    model = primitiva.detect(capture, regularize=True)
    start = time.perf_counter()
    solid = primitiva.solid(capture, model=model)
    seconds = time.perf_counter() - start
    probes = np.random.default_rng(0).choice(capture.points[model.labels >= 0], _PROBES)
    distances = trimesh.proximity.closest_point_naive(trimesh.Trimesh(solid.vertices, solid.triangles), probes)[1]
    counts = len(solid.faces), sum(face.inferred for face in solid.faces), len(solid.polygons)
    near = f"{np.mean(distances < _NEAR * model.tolerance):.0%}"
    print_row(name, "yes" if solid.closed else "no", *map(str, counts), near, seconds)


def main() -> None:
    primitiva.solid(generate("room", points=20_000).points)  # compiles
    print_head("Input", "Closed", "Faces", "Inferred", "Polygons", "Near", "Seconds")
    for path in sys.argv[1:]:
        report(path, primitiva.read(path))
    for scene in ("room", "town"):
        for condition in ("fine", "rough"):
            report(f"{scene}, {condition}", Capture(generate(scene, condition).points))


if __name__ == "__main__":
    main()
