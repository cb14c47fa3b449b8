"""Time the heat map on 2 million points of 200 primitives: turning it on, and following an edit.

Each figure includes Blender's own evaluation, but no drawing.
"""

import statistics
import time

import bpy
import numpy as np
from specimens import add_object
from timing import RUNS, scan

import primitiva
from primitiva import Capture
from primitiva.blender import arrays
from primitiva.blender.inputs import our_modifier, set_inputs
from primitiva.blender.results import build_result


def build(shown_as):
    model, points = scan()
    capture, source = Capture(points), None if shown_as == "all dots" else add_object(points)
    if shown_as == "mesh":  # two triangles for each vertex, as a scanned mesh has
        order = np.argsort(model.labels, kind="stable").astype(np.int32)
        capture.faces = np.column_stack([order, np.roll(order, 1), np.roll(order, 2)]).repeat(2, axis=0)
        model.labels = model.labels[capture.faces[:, 0]]
        arrays.Polygons.of_triangles(points, capture.faces).fill(source.data)
    bpy.context.view_layer.objects.active = build_result(model, "Scan", capture, source)
    bpy.context.view_layer.update()


def seconds(step, before=lambda: None):
    times = []
    for run in range(RUNS):
        before()
        bpy.context.view_layer.update()
        start = time.process_time()
        step(run)
        bpy.context.view_layer.update()
        times.append(time.process_time() - start)
    return f"{statistics.median(times):.3f}"


def figures():
    scene = bpy.context.scene
    settings, cylinder = scene.primitiva_inspect, our_modifier(bpy.data.objects["Cylinder 1"])
    return {
        "turn on": seconds(
            lambda _: setattr(settings, "view", "DEVIATION"), lambda: setattr(settings, "view", "PRIMITIVES")
        ),
        "edit": seconds(lambda run: set_inputs(cylinder, {"Radius": 0.31 + run / 100})),
        "select": seconds(lambda run: bpy.data.objects["Cylinder 1"].select_set(run % 2)),
    }


if __name__ == "__main__":
    primitiva.register()
    for shown_as in ("thinned dots", "all dots", "mesh"):
        bpy.ops.wm.read_homefile(use_empty=True)
        build(shown_as)
        print(f"{shown_as}: processor seconds", figures(), flush=True)
