"""Guided fitting: how often one click gives the right primitive, and how long it takes in Blender.

python -m benchmarks.clicks [accuracy] [speed]
"""

import sys
import time
from collections.abc import Iterator

import numpy as np

import primitiva
from primitiva import PrimitivaError, editing
from primitiva.detectors.shapes.surface import Surface

from .clouds import Cloud, generate
from .frames import Array
from .scenes import SCENES

CONDITIONS = ("fine", "rough", "laser", "stereo")
FEWEST_POINTS = 200  # of a surface that is clicked
MOST_CLICKS = 25  # in one scene
DABS = 12  # rays in a stroke
SEED = 1
LEAST_OVERLAP = 0.5  # intersection over union
HEIGHT = 0.01  # of the scene's diagonal: how far above the surface a ray starts


def rays(cloud: Cloud) -> Iterator[tuple[int, Array, Array]]:
    """For some of the true primitives: the label, and rays along the normals at random points of it."""
    random, labels = np.random.default_rng(0), np.where(cloud.cut_off, -1, cloud.labels)
    for label in random.permutation(np.flatnonzero(np.bincount(labels[labels >= 0]) >= FEWEST_POINTS))[:MOST_CLICKS]:
        truth, points = dict(cloud.primitives[label]), cloud.exact[random.choice(np.flatnonzero(labels == label), DABS)]
        normals = Surface.new(truth.pop("kind"), truth).slopes(points)[1]
        yield label, points + HEIGHT * cloud.diagonal * normals, -normals


def is_right(cloud: Cloud, grower: editing.Grower, label: int, stroke: list[Array], named: bool) -> bool:
    kind, wanted = cloud.primitives[label]["kind"], (cloud.labels == label) & ~cloud.cut_off
    try:
        primitive, rows = grower.find(*stroke, kind if named else None)
    except PrimitivaError:
        return False
    shared, found = wanted[rows].sum(), (~cloud.cut_off[rows]).sum()
    return primitive.kind == kind and shared > LEAST_OVERLAP * (found + wanted.sum() - shared)


def accuracy() -> None:
    print("| Condition | Surfaces | Click | Click, kind given | Stroke, kind given |\n|---|---|---|---|---|")
    for condition in CONDITIONS:
        outcomes = []
        for scene in SCENES:
            cloud = generate(scene, condition, 100_000, SEED)
            grower = editing.Grower(cloud.points)
            for label, origins, directions in rays(cloud):
                trials = (1, False), (1, True), (DABS, True)
                outcomes.append([is_right(cloud, grower, label, [origins[:n], directions[:n]], it) for n, it in trials])
        shares = " | ".join(f"{share:.0%}" for share in np.mean(outcomes, axis=0))
        print(f"| `{condition}` | {len(outcomes)} | {shares} |")


def speed() -> None:
    """Through the operator, on 2 million points, with each click adding to the result of those before."""
    import bpy

    from primitiva.blender.arrays import Polygons

    primitiva.register()
    print("| Scene | First click | Median | Slowest |\n|---|---|---|---|")
    for scene in SCENES:
        bpy.ops.wm.read_homefile(use_empty=True)
        cloud, scan = generate(scene, "fine", 2_000_000), bpy.data.objects.new("Scan", bpy.data.meshes.new("Scan"))
        Polygons.of_triangles(cloud.points).fill(scan.data)
        bpy.context.scene.collection.objects.link(scan)
        bpy.context.view_layer.objects.active = scan
        seconds = []
        for _, origins, directions in rays(cloud):
            start = time.perf_counter()
            bpy.ops.primitiva.grow(origin=origins[0], direction=directions[0])
            seconds.append(time.perf_counter() - start)
        print(f"| `{scene}` | {seconds[0]:.2f} s | {np.median(seconds[1:]):.3f} s | {max(seconds[1:]):.3f} s |")


if __name__ == "__main__":
    for name in sys.argv[1:] or ("accuracy", "speed"):
        {"accuracy": accuracy, "speed": speed}[name]()
