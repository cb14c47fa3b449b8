"""Use the extension in Blender's window, through simulated clicks and keys."""

import os
import signal
import sys
from pathlib import Path

import bpy
from bl_ext.user_default.primitiva.blender import records
from bl_ext.user_default.primitiva.blender.inputs import our_modifier, set_inputs
from bl_ext.user_default.primitiva.operators.runner import RUNNER
from bl_ext.user_default.primitiva.operators.stepping import is_busy

sys.path.append(str(Path(__file__).parent))
import driving
from driving import click_detect, drag, drive, in_sidebar, in_view, press, until, window

SCAN, SAVED, PASSED, SCREENSHOTS = sys.argv[-4:]
EXTENSION = "bl_ext.user_default.primitiva"
DETAIL_BELOW_TOP = 132  # pixels of the sidebar


def scan():
    return bpy.data.objects["Scan"]


def root():
    return records.result_of(scan(), bpy.context.scene)


def screenshot(name):
    if SCREENSHOTS:
        yield from driving.screenshot(Path(SCREENSHOTS, f"{name}.png"))


def start_job():
    """Start as the button does, but return before the job can end."""
    with in_view():
        assert bpy.ops.primitiva.detect("INVOKE_DEFAULT", True, seed=1) == {"RUNNING_MODAL"}


def detect_by_click():
    yield from click_detect()
    yield from until(lambda: RUNNER.worker, 10)
    yield from screenshot("2-working")
    yield from until(lambda: root() and not is_busy())
    assert records.value(root(), "count") > 0
    assert "numba" not in sys.modules
    yield from screenshot("3-detected")


def undo_and_redo():
    count = len(bpy.data.objects)
    yield from press("Z", ctrl=True)
    yield from until(lambda: bpy.data.objects.keys() == ["Scan"], 10)
    assert scan().visible_get()
    assert "primitiva_label" not in scan().data.attributes
    yield from press("Z", ctrl=True, shift=True)
    yield from until(lambda: len(bpy.data.objects) == count, 10)


def drag_detail():
    found, (x, y) = records.value(root(), "count"), in_sidebar(0.7, DETAIL_BELOW_TOP)
    yield from drag([(x - step, y) for step in range(0, 60, 10)])
    yield from screenshot("3-less-detail")
    assert records.value(root(), "count") < found
    assert "numba" not in sys.modules
    yield from press("Z", ctrl=True)
    yield from until(lambda: records.value(root(), "count") == found, 10)


def adjust_last_operation():
    worker = RUNNER.worker
    yield from click_detect()
    yield from until(lambda: not is_busy())
    bpy.context.window_manager.operators[-1].properties.count = 1
    with in_view():
        bpy.ops.ed.undo_redo()
    assert records.value(root(), "count") > 1, "The redo panel waited for the result"
    yield from until(lambda: records.value(root(), "count") == 1 and not is_busy())
    assert records.value(root(), "count") == bpy.context.scene.primitiva.count == 1
    assert RUNNER.worker is worker
    assert "numba" not in sys.modules
    bpy.context.scene.primitiva.count = 0
    yield from click_detect()
    yield from until(lambda: records.value(root(), "count") > 1 and not is_busy())


def cancel_with_escape():
    before = root().session_uid
    RUNNER.stop()  # a new worker takes long enough for the key to arrive
    start_job()
    yield from until(lambda: RUNNER.job)
    worker = RUNNER.worker
    window().event_simulate("ESC", "PRESS")
    window().event_simulate("ESC", "RELEASE")
    yield from until(lambda: RUNNER.job is None, 5)
    assert not worker.alive
    assert root().session_uid == before


def survive(name, mishap):
    """The job ends with a message, and builds nothing."""
    before = {obj.session_uid for obj in bpy.data.objects}
    RUNNER.forget()
    start_job()
    yield from until(lambda: RUNNER.job)
    mishap()
    yield from until(lambda: not is_busy())
    assert {obj.session_uid for obj in bpy.data.objects} <= before
    yield from screenshot(name)
    yield from press("ESC")


def edit_a_radius():
    cylinder = next(obj for obj in bpy.data.objects if obj.name.startswith("Cylinder"))
    bpy.context.view_layer.objects.active = cylinder
    cylinder.select_set(True)
    records.value(root(), "copy").hide_viewport = True
    radius = 1.25 * cylinder.data.vertices[0].co.xy.length
    set_inputs(our_modifier(cylinder), {"Radius": radius})
    yield from until(lambda: abs(cylinder.data.vertices[0].co.xy.length / radius - 1) < 1e-5, 10)
    yield from screenshot("4-edited")
    bpy.ops.wm.save_as_mainfile(filepath=SAVED)


def disable_while_working():
    bpy.context.view_layer.objects.active = root()
    RUNNER.stop()
    start_job()
    yield from until(lambda: RUNNER.job)
    worker = RUNNER.worker
    with in_view():
        bpy.ops.preferences.addon_disable(module=EXTENSION)
        assert not worker.alive
        assert not dir(bpy.ops.primitiva)
    yield 0.5
    with in_view():
        bpy.ops.preferences.addon_enable(module=EXTENSION)


def steps():
    yield from driving.open_scan(SCAN)
    yield from screenshot("1-ready")
    yield from detect_by_click()
    yield from undo_and_redo()
    yield from drag_detail()
    yield from adjust_last_operation()
    yield from cancel_with_escape()
    yield from edit_a_radius()
    yield from disable_while_working()
    yield from survive("5-worker-died", lambda: os.kill(RUNNER.worker.pid, signal.SIGTERM))
    yield from survive("6-source-moved", lambda: setattr(scan(), "location", (1, 0, 0)))
    yield from survive("7-source-deleted", lambda: bpy.data.objects.remove(scan()))
    Path(PASSED).touch()


drive(steps())
