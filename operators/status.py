"""Watching work from the window: the timer that wakes its operator, and its progress in the status bar."""

from contextlib import ExitStack
from typing import Any

import bpy
from bpy.types import Context

from ..progress import Steps

_TICK_SECONDS = 0.02


class Watch:
    """The work under way. An operator cannot own it, as that is dropped without notice if the extension is disabled."""

    def __init__(self) -> None:
        self.steps: Steps[None] | None = None
        self._endings = ExitStack()
        self._shown: tuple[str, str] | None = None

    def start(self, context: Context, steps: Steps[None]) -> None:
        self.steps, manager = steps, context.window_manager
        self._endings.callback(
            manager.event_timer_remove, manager.event_timer_add(_TICK_SECONDS, window=context.window)
        )
        self._endings.callback(_restore_interface)
        self._endings.callback(steps.close)

    def stop(self) -> None:
        """Cancel whatever is left of the work."""
        self.steps = self._shown = None
        self._endings.close()

    def show(self, context: Context, share: float, stage: str) -> None:
        def draw(header: Any, _context: Context) -> None:
            bar = header.layout.row()
            bar.ui_units_x = 10
            bar.progress(factor=share, text=percent)
            header.layout.label(text=f"{stage}  (Esc to cancel)", translate=False)

        percent = f"{share:.0%}"
        if self._shown != (percent, stage):  # a redraw takes processor time from the worker
            self._shown = percent, stage
            context.workspace.status_text_set(draw)


WATCH = Watch()


def _restore_interface() -> None:
    """Give the status bar back, and redraw the buttons that were disabled."""
    for window in bpy.context.window_manager.windows:
        window.workspace.status_text_set(None)
        for area in window.screen.areas:
            area.tag_redraw()
