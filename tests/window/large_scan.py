"""A whole job on a large scan in Blender's window, with the longest pause of the interface in each step."""

import sys
import time
from pathlib import Path

import bpy
import gpu
import numpy as np
from bl_ext.user_default.primitiva.blender import labels, records
from bl_ext.user_default.primitiva.blender.inputs import our_modifier, set_inputs
from bl_ext.user_default.primitiva.blender.results import primitive_objects, read_result
from bl_ext.user_default.primitiva.operators.runner import RUNNER
from bl_ext.user_default.primitiva.operators.stepping import is_busy
from bpy_extras.view3d_utils import location_3d_to_region_2d
from mathutils import Vector

sys.path.append(str(Path(__file__).parent))
from driving import click_detect, drive, in_view, open_scan, press, region, until, view, window

SCAN, SAVED, PASSED = sys.argv[-3:]


class Pulse:
    """A timer that is due all the time, so that the gaps between its calls are the pauses of the interface."""

    def __init__(self):
        self.last, self.longest = time.perf_counter(), 0.0
        bpy.app.timers.register(self.beat, persistent=True)

    def beat(self):
        before, self.last = self.last, time.perf_counter()
        self.longest = max(self.longest, self.last - before)
        return 0.001

    def during(self, name, step):
        yield 1.5
        self.longest, start = 0.0, time.perf_counter()
        yield from step
        seconds = time.perf_counter() - start
        yield 0.5
        print(f"| {name} | {seconds:.2f} | {self.longest:.2f} |", flush=True)


def root():
    return records.result_of(bpy.data.objects["Scan"], bpy.context.scene)


def count():
    return len(primitive_objects(root()))


def largest_cylinder():
    return next(obj for obj in primitive_objects(root()) if records.fit(obj)["kind"] == "cylinder")


def radius():
    return largest_cylinder().data.vertices[0].co.xy.length


def detect_and_cancel():
    yield from click_detect()
    yield from until(lambda: RUNNER.job)
    worker = RUNNER.worker
    yield from press("ESC")
    yield from until(lambda: not is_busy(), 1)
    assert not worker.alive
    assert bpy.data.objects.keys() == ["Scan"]
    assert labels.LABEL not in bpy.data.objects["Scan"].data.attributes


def detect():
    yield from click_detect()
    yield from until(lambda: root() and not is_busy())


def look_at(obj):
    """From outside, straight at the middle of a cylinder's arc. Gives that place's pixel."""
    arc = np.array([vertex.co.xy[:] for vertex in obj.data.vertices])
    nearest = arc[(arc @ arc.mean(axis=0)).argmax()]
    middle, side = obj.matrix_world.translation, obj.matrix_world.to_3x3() @ Vector((*nearest, 0))
    camera = view().spaces.active.region_3d
    camera.view_location, camera.view_distance = middle + side, side.length
    camera.view_rotation = side.to_track_quat("Z", "Y")
    camera.update()
    x, y = location_3d_to_region_2d(region("WINDOW"), camera, middle + side)
    return region("WINDOW").x + round(x), region("WINDOW").y + round(y)


def delete(obj):
    expected = count() - 1
    with in_view():
        bpy.ops.primitiva.choose(name=obj.name)
        bpy.ops.primitiva.delete("INVOKE_DEFAULT", True)
    yield from until(lambda: not is_busy() and count() == expected)


def click_fit(pixel):
    before = {obj.session_uid for obj in primitive_objects(root())}
    yield from press("LEFTMOUSE", pixel, pause=0)
    yield from until(lambda: not is_busy() and {obj.session_uid for obj in primitive_objects(root())} - before)
    assert records.fit(bpy.context.view_layer.objects.active)["kind"] == "cylinder"


def edit(wanted):
    set_inputs(our_modifier(largest_cylinder()), {"Radius": wanted})
    with in_view():
        bpy.ops.ed.undo_push(message="Radius")
    yield from until(lambda: abs(radius() / wanted - 1) < 1e-5, 10)


def undo(wanted):
    yield from press("Z", ctrl=True)
    yield from until(lambda: abs(radius() / wanted - 1) < 1e-5, 10)


def call(operator, **options):
    with in_view():
        operator(**options)
    yield 0


def draw_little():
    """Without a graphics card, one frame of millions of points takes a second, with or without the extension."""
    space = view().spaces.active
    space.show_object_viewport_mesh = space.show_object_viewport_pointcloud = space.overlay.show_overlays = False
    space.shading.type, bpy.context.preferences.system.viewport_aa = "WIREFRAME", "OFF"


def redraw():
    for area in window().screen.areas:
        area.tag_redraw()
    yield 0


def steps():
    yield from open_scan(SCAN)
    if gpu.platform.device_type_get() == "SOFTWARE":
        draw_little()
    pulse = Pulse()
    print("| Step | Seconds | Longest pause, s |\n|---|---|---|")
    yield from pulse.during("A redraw of the window, and no work", redraw())
    yield from pulse.during("Detect, and Esc", detect_and_cancel())
    yield from pulse.during("Detect", detect())
    with in_view():
        bpy.ops.wm.tool_set_by_id(name="primitiva.fit_tool")
    for name in ("The first click of the Fit tool", "A later click"):
        pixel = look_at(largest_cylinder())
        yield from pulse.during("Delete a cylinder", delete(largest_cylinder()))
        yield from pulse.during(name, click_fit(pixel))
    fitted = radius()
    yield from pulse.during("Edit a radius", edit(1.25 * fitted))
    yield from pulse.during("Undo", undo(fitted))
    yield from pulse.during("Detect again", detect())
    before = read_result(root())
    yield from pulse.during("Save", call(bpy.ops.wm.save_as_mainfile, filepath=SAVED, compress=False))
    yield from pulse.during("Reopen", call(bpy.ops.wm.open_mainfile, filepath=SAVED, load_ui=False))
    after = read_result(root())
    assert after.primitives == before.primitives
    assert np.array_equal(after.labels, before.labels)
    assert "numba" not in sys.modules
    Path(PASSED).touch()


drive(steps())
