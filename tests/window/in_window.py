"""Use the extension in Blender's window, through simulated clicks and keys.

Each step is a generator that yields the seconds to let Blender run before it goes on.
"""

import os
import signal
import subprocess
import sys
import time
import traceback
from pathlib import Path

import bpy
from bl_ext.user_default.primitiva.blender import records
from bl_ext.user_default.primitiva.blender.inputs import our_modifier, set_inputs
from bl_ext.user_default.primitiva.operators.runner import RUNNER

SCAN, SAVED, PASSED, SCREENSHOTS = sys.argv[-4:]
EXTENSION = "bl_ext.user_default.primitiva"
DETECT_BELOW_TOP, DETAIL_BELOW_TOP = 52, 132  # pixels of the sidebar


def window():
    return bpy.context.window_manager.windows[0]


def view():
    return next(area for area in window().screen.areas if area.type == "VIEW_3D")


def region(kind):
    return next(one for one in view().regions if one.type == kind)


def in_view():
    return bpy.context.temp_override(window=window(), area=view(), region=region("WINDOW"))


def scan():
    return bpy.data.objects["Scan"]


def root():
    return records.result_of(scan(), bpy.context.scene)


def press(key, at=None, **modifiers):
    x, y = at or (view().x + view().width // 2, view().y + view().height // 2)
    for kind, value in (("MOUSEMOVE", "NOTHING"), (key, "PRESS"), (key, "RELEASE")):
        window().event_simulate(kind, value, x=x, y=y, **modifiers)
        yield 0.1


def until(condition, seconds=300):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "Waited too long"
        yield 0.01


def screenshot(name):
    if SCREENSHOTS:
        view().tag_redraw()
        yield 1.5
        Path(SCREENSHOTS).mkdir(parents=True, exist_ok=True)
        subprocess.run(["scrot", "--overwrite", Path(SCREENSHOTS, f"{name}.png")], check=True)


def in_sidebar(across, below_top):
    sidebar, below = region("UI"), round(below_top * bpy.context.preferences.system.ui_scale)
    return sidebar.x + round(across * sidebar.width), sidebar.y + sidebar.height - below


def click_detect():
    yield from press("LEFTMOUSE", in_sidebar(0.5, DETECT_BELOW_TOP))


def start_job():
    """Start as the button does, but return before the job can end."""
    with in_view():
        assert bpy.ops.primitiva.detect("INVOKE_DEFAULT", True, seed=1) == {"RUNNING_MODAL"}


def open_scan():
    with in_view():
        bpy.data.batch_remove(bpy.data.objects)
        bpy.ops.wm.ply_import(filepath=SCAN)
        bpy.context.object.name = "Scan"
        bpy.ops.view3d.view_selected()
        bpy.ops.ed.undo_push(message="Import")
    yield from press("N")
    yield from until(lambda: region("UI").width > 1)
    yield 1
    region("UI").active_panel_category = "Primitiva"
    view().tag_redraw()
    yield 1
    yield from screenshot("1-ready")


def detect_by_click():
    yield from click_detect()
    yield from until(lambda: RUNNER.worker, 10)
    yield from screenshot("2-working")
    yield from until(root)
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
    drag = [("MOUSEMOVE", "NOTHING", x - step) for step in range(0, 60, 10)]
    for kind, value, place in (drag[0], ("LEFTMOUSE", "PRESS", x), *drag, ("LEFTMOUSE", "RELEASE", drag[-1][2])):
        window().event_simulate(kind, value, x=place, y=y)
        yield 0.3
    yield from screenshot("3-less-detail")
    assert records.value(root(), "count") < found
    assert "numba" not in sys.modules
    yield from press("Z", ctrl=True)
    yield from until(lambda: records.value(root(), "count") == found, 10)


def adjust_last_operation():
    worker = RUNNER.worker
    yield from click_detect()
    assert RUNNER.job is None, "The last result was not reused"
    bpy.context.window_manager.operators[-1].properties.count = 1
    with in_view():
        bpy.ops.ed.undo_redo()
    assert records.value(root(), "count") == bpy.context.scene.primitiva.count == 1
    assert RUNNER.worker is worker
    assert "numba" not in sys.modules
    bpy.context.scene.primitiva.count = 0
    yield from click_detect()
    yield from until(lambda: records.value(root(), "count") > 1)


def cancel_with_escape():
    before = root().session_uid
    RUNNER.stop()  # a new worker takes long enough for the key to arrive
    start_job()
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
    mishap()
    yield from until(lambda: RUNNER.job is None)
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
    worker = RUNNER.worker
    with in_view():
        bpy.ops.preferences.addon_disable(module=EXTENSION)
        assert not worker.alive
        assert not dir(bpy.ops.primitiva)
    yield 0.5
    with in_view():
        bpy.ops.preferences.addon_enable(module=EXTENSION)


def steps():
    yield from open_scan()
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


def advance(remaining):
    try:
        return next(remaining)
    except StopIteration:
        pass
    except Exception:  # noqa: BLE001 - a timer would print it and leave the window open
        traceback.print_exc()
    bpy.context.preferences.view.use_save_prompt = False
    with in_view():
        bpy.ops.wm.quit_blender()
    return None


REMAINING = steps()
bpy.app.timers.register(lambda: advance(REMAINING), first_interval=2, persistent=True)
