"""How long work tells its caller where it is."""

from collections.abc import Callable, Generator
from typing import TypeVar

Progress = Callable[[float, str], None]
"""Takes the share done (0 to 1) and the stage's name. Raising from it cancels the work."""

Result = TypeVar("Result")
Steps = Generator[str | None, None, Result]
"""Work in Blender's own process, which yields whenever the window may be redrawn. Closing it cancels the work.

It yields None in the midst of reading or changing the scene, and what it waits for while the user may go on working.
"""


FINISHING = ""  # what steps yield once they can no longer be cancelled


def silent(share: float, stage: str) -> None:
    """Report nothing."""


def part_of(progress: Progress, start: float, stop: float) -> Progress:
    """For a step that takes the whole from one share to another."""
    return lambda share, stage: progress(start + share * (stop - start), stage)


def to_the_end(steps: Steps[None]) -> Steps[None]:
    """For changes that cannot be taken back: once begun, they are all made."""
    try:
        for _ in steps:
            yield FINISHING
    finally:
        finished(steps)


def finished(steps: Steps[Result]) -> Result:
    """Do all the steps now."""
    while True:
        try:
            next(steps)
        except StopIteration as stop:
            return stop.value
