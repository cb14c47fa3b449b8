"""Time an update in place, and the list: `python tests/in_blender/timing_updates.py [PRIMITIVES]`."""

import sys
import time
from dataclasses import replace
from itertools import chain, pairwise
from types import SimpleNamespace

import bpy
import numpy as np
from specimens import KINDS, add_object, make, scanned

import primitiva
from primitiva.blender.capture import capture_objects
from primitiva.blender.results import build_result
from primitiva.blender.updating import updating_result
from primitiva.panels.primitives import PRIMITIVA_UL_primitives

POINTS, RUNS = 2_000_000, 5


def grid(count, shift):
    shapes = [make(KINDS[k % 6], (3 * (k % 15) + shift, 3 * (k // 15), 0), partial=True) for k in range(count)]
    relations = [{"kind": "parallel", "members": list(range(first, count, 6))} for first in (0, 1, 2, 4)]
    return scanned(shapes, POINTS // count, relations=relations)


def slices(steps):
    """The seconds of all the steps, and of the longest."""
    moments = [time.thread_time() for _ in chain([None], steps, [None])]
    return moments[-1] - moments[0], max(later - earlier for earlier, later in pairwise(moments))


def sorting(order):
    bpy.context.scene.primitiva_list.order = order
    widget = SimpleNamespace(filter_name="", bitflag_filter_item=1 << 30)
    yield PRIMITIVA_UL_primitives.filter_items(widget, bpy.context, bpy.data, "objects")


def main(count):
    bpy.ops.wm.read_homefile(use_empty=True)
    primitiva.register()
    (model, capture), (shifted, _) = grid(count, 0.0), grid(count, 0.1)
    source = add_object(capture.points)
    root = build_result(model, "Scan", capture_objects([source]), source)
    one = replace(model, primitives=[shifted.primitives[0], *model.primitives[1:]])
    for name, other in (("One primitive changes", one), ("All change", shifted)):
        total, longest = np.median([slices(updating_result(root, each)) for each in (other, model) * RUNS], axis=0)
        print(f"{name}: {total:.2f} s, longest step {longest:.2f} s")
    for order in ("POINTS", "SIZE"):
        print(
            f"Sorting by {order.lower()}: {1000 * np.median([slices(sorting(order))[0] for _ in range(RUNS)]):.0f} ms"
        )


if __name__ == "__main__":
    main(int(sys.argv[1]) if sys.argv[1:] else 200)
