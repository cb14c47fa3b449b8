"""A running job in the status bar."""

from typing import Any

from bpy.types import Context


def show_progress(context: Context, share: float, stage: str) -> None:
    def draw(header: Any, _context: Context) -> None:
        bar = header.layout.row()
        bar.ui_units_x = 10
        bar.progress(factor=share, text=f"{share:.0%}")
        header.layout.label(text=stage, translate=False)
        header.layout.separator(factor=2)
        header.layout.label(text="Cancel", icon="EVENT_ESC")

    context.workspace.status_text_set(draw)


def clear_progress(context: Context) -> None:
    """Give the status bar back, and redraw the buttons that were disabled."""
    for window in context.window_manager.windows:
        for area in window.screen.areas:
            area.tag_redraw()
    if context.workspace:
        context.workspace.status_text_set(None)
