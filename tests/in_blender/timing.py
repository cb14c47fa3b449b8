"""Time what Detect adds to the detection itself: reading 2 million points, colouring them, and building 200 objects."""

import math
import statistics
import time

import bpy
import numpy as np
from specimens import KINDS, add_object, make, scanned

import primitiva
from primitiva.blender.capture import capture_objects
from primitiva.blender.results import build_result

RUNS = 7


def scan():
    """Equal numbers of each kind, with ragged outlines on the planes, and the points in no order."""
    primitives = [make(KINDS[i % 5], (3 * (i % 14), 3 * (i // 14), 0), partial=i % 2) for i in range(200)]
    turns = np.linspace(0, math.tau, 150, endpoint=False)
    outline = np.column_stack([np.cos(turns), np.sin(turns)]) * (1 + 0.03 * np.sin(40 * turns))[:, None]
    for plane in primitives[::5]:
        plane.extent.loops[0] = outline.tolist()
    model, capture = scanned(primitives, 10_000)
    order = np.random.default_rng(0).permutation(len(capture.points))
    model.labels = model.labels[order]
    return model, capture.points[order]


def seconds(model, source):
    start = time.perf_counter()
    build_result(model, source.name, capture_objects([source]), source)
    bpy.context.view_layer.update()
    return time.perf_counter() - start


def main():
    primitiva.register()
    model, points = scan()
    first, again = [], []
    for _ in range(RUNS):
        bpy.ops.wm.read_homefile(use_empty=True)
        source = add_object(points)
        source.rotation_euler.z = 0.3
        bpy.context.view_layer.update()
        first.append(seconds(model, source))
        again.append(seconds(model, source))
    for name, times in (("In a new file", first), ("Replacing a result", again)):
        print(f"{name}: median {statistics.median(times):.2f} s, from {min(times):.2f} to {max(times):.2f}")


if __name__ == "__main__":
    main()
