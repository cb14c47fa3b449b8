"""How long work tells its caller where it is."""

from collections.abc import Callable

Progress = Callable[[float, str], None]
"""Takes the share done (0 to 1) and the stage's name. Raising from it cancels the work."""


def silent(share: float, stage: str) -> None:
    """Report nothing."""


def part_of(progress: Progress, start: float, stop: float) -> Progress:
    """For a step that takes the whole from one share to another."""
    return lambda share, stage: progress(start + share * (stop - start), stage)
