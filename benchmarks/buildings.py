"""Solids of rooms and towns, and of any scans that are named."""

import argparse
import time
from pathlib import Path

import numpy as np
import trimesh

import primitiva
from primitiva.formats.capture import Capture

from .clouds import generate
from .tables import print_head, print_row

_PROBES, _NEAR = 400, 2.0  # a count, and tolerances


def report(name: str, capture: Capture) -> None:
    model = primitiva.detect(capture, regularize=True)
    start = time.process_time()
    solid = primitiva.solid(capture, model=model)
    seconds = time.process_time() - start
    probes = np.random.default_rng(0).choice(capture.points[model.labels >= 0], _PROBES)
    distances = trimesh.proximity.closest_point_naive(trimesh.Trimesh(solid.vertices, solid.triangles), probes)[1]
    counts = len(solid.faces), sum(face.inferred for face in solid.faces), len(solid.polygons)
    near = f"{np.mean(distances < _NEAR * model.tolerance):.0%}"
    print_row(name, "yes" if solid.closed else "no", *map(str, counts), near, seconds)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scans", nargs="*", type=Path)
    scans = parser.parse_args().scans
    primitiva.solid(generate("room", points=20_000).points)  # compiles
    print_head("Input", "Closed", "Faces", "Inferred", "Polygons", "Near", "Seconds")
    for path in scans:
        report(path.name, primitiva.read(path))
    for scene in ("room", "town"):
        for condition in ("fine", "rough"):
            report(f"{scene}, {condition}", Capture(generate(scene, condition).points))


if __name__ == "__main__":
    main()
