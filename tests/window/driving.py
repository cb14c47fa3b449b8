"""Simulated clicks and keys in Blender's window.

A step is a generator that yields the seconds to let Blender run before it goes on.
"""

import subprocess
import time
import traceback
from pathlib import Path

import bpy

DETECT_BELOW_TOP = 52  # pixels of the sidebar


def window():
    return bpy.context.window_manager.windows[0]


def view():
    return next(area for area in window().screen.areas if area.type == "VIEW_3D")


def region(kind):
    return next(one for one in view().regions if one.type == kind)


def in_view():
    return bpy.context.temp_override(window=window(), area=view(), region=region("WINDOW"))


def in_sidebar(across, below_top):
    sidebar, below = region("UI"), round(below_top * bpy.context.preferences.system.ui_scale)
    return sidebar.x + round(across * sidebar.width), sidebar.y + sidebar.height - below


def press(key, at=None, pause=0.1, **modifiers):
    x, y = at or (view().x + view().width // 2, view().y + view().height // 2)
    for kind, value in (("MOUSEMOVE", "NOTHING"), (key, "PRESS"), (key, "RELEASE")):
        window().event_simulate(kind, value, x=x, y=y, **modifiers)
        yield pause


def click_detect():
    yield from press("LEFTMOUSE", in_sidebar(0.5, DETECT_BELOW_TOP))


def drag(places):
    """With the left button, through these pixels."""
    events = [("MOUSEMOVE", "NOTHING", place) for place in places]
    for kind, value, (x, y) in (
        events[0],
        ("LEFTMOUSE", "PRESS", places[0]),
        *events,
        ("LEFTMOUSE", "RELEASE", places[-1]),
    ):
        window().event_simulate(kind, value, x=x, y=y)
        yield 0.3


def until(condition, seconds=400):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "Waited too long"
        yield 0.01


def screenshot(path):
    view().tag_redraw()
    yield 1.5
    Path(path).parent.mkdir(parents=True, exist_ok=True)
    subprocess.run(["scrot", "--overwrite", path], check=True)


def open_scan(path):
    """Import a PLY file as the only object, named Scan, and open the Primitiva tab."""
    with in_view():
        bpy.data.batch_remove(bpy.data.objects)
        bpy.ops.wm.ply_import(filepath=str(path))
        bpy.context.object.name = "Scan"
        bpy.ops.view3d.view_selected()
        bpy.ops.ed.undo_push(message="Import")
    if region("UI").width == 1:
        yield from press("N")
    yield from until(lambda: region("UI").width > 1)
    yield 1
    region("UI").active_panel_category = "Primitiva"
    view().tag_redraw()
    yield 1


def drive(steps):
    """Run the steps, and then quit."""

    def advance():
        try:
            return next(steps)
        except StopIteration:
            pass
        except Exception:  # noqa: BLE001 - a timer would print it and leave the window open
            traceback.print_exc()
        bpy.context.preferences.view.use_save_prompt = False
        with in_view():
            bpy.ops.wm.quit_blender()
        return None

    bpy.app.timers.register(advance, first_interval=2, persistent=True)
