"""Watching a job from the window: the timer that wakes its operator, and its progress in the status bar."""

from contextlib import ExitStack
from typing import Any

import bpy
from bpy.types import Context

_TICK_SECONDS = 0.05

_watch = ExitStack()  # not the operator's, which is dropped without notice if the extension is disabled


def start_watching(context: Context) -> None:
    manager = context.window_manager
    _watch.callback(manager.event_timer_remove, manager.event_timer_add(_TICK_SECONDS, window=context.window))
    _watch.callback(_restore_interface)


def stop_watching() -> None:
    _watch.close()


def show_progress(context: Context, share: float, stage: str) -> None:
    def draw(header: Any, _context: Context) -> None:
        bar = header.layout.row()
        bar.ui_units_x = 10
        bar.progress(factor=share, text=f"{share:.0%}")
        header.layout.label(text=f"{stage}  (Esc to cancel)", translate=False)

    context.workspace.status_text_set(draw)


def _restore_interface() -> None:
    """Give the status bar back, and redraw the buttons that were disabled."""
    for window in bpy.context.window_manager.windows:
        window.workspace.status_text_set(None)
        for area in window.screen.areas:
            area.tag_redraw()
