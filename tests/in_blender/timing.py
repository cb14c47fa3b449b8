"""Time what Detect adds to the detection itself: reading 2 million points, colouring them, and building 200 objects
and their merge tree. Also time the Detail slider.
"""

import math
import statistics
import time

import bpy
import numpy as np
from specimens import KINDS, add_object, make, scanned

import primitiva
from primitiva.blender.capture import capture_objects
from primitiva.blender.results import build_result
from primitiva.detectors.detail.sampling import unbuilt_tree

RUNS = 7


def scan():
    """Equal numbers of each kind, with ragged outlines on the planes, and the points in no order."""
    primitives = [
        make(KINDS[i % 6], (3 * (i % 14), 3 * (i // 14), 0), partial=i // 6 % 2, support=10_000) for i in range(200)
    ]
    turns = np.linspace(0, math.tau, 150, endpoint=False)
    outline = np.column_stack([np.cos(turns), np.sin(turns)]) * (1 + 0.03 * np.sin(40 * turns))[:, None]
    for plane in primitives[::6]:
        plane.extent.loops[0] = outline.tolist()
    model, capture = scanned(primitives, 10_000, spacing=0.02)
    order = np.random.default_rng(0).permutation(len(capture.points))
    model.labels = model.labels[order]
    return model, capture.points[order]


def seconds(model, source, points):
    model.tree = unbuilt_tree(model, points, None)
    start = time.perf_counter()
    build_result(model, source.name, capture_objects([source]), source)
    bpy.context.view_layer.update()
    return time.perf_counter() - start


def slider_seconds(count):
    start = time.perf_counter()
    bpy.context.scene.primitiva_detail.count = count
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
        first.append(seconds(model, source, points))
        again.append(seconds(model, source, points))
    steps = [slider_seconds(count) for count in (150, 110, 80, 60, 45, 60, 80, 110, 150, 200)]
    leaps = [slider_seconds(count) for count in (1, 200) * 3]
    rows = {"In a new file": first, "Replacing a result": again, "A step of Detail": steps, "End to end": leaps}
    for name, times in rows.items():
        print(f"{name}: median {statistics.median(times):.2f} s, from {min(times):.2f} to {max(times):.2f}")


if __name__ == "__main__":
    main()
