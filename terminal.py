"""The command line's output: results on stdout; progress, warnings and errors on stderr."""

import os
from collections.abc import Iterator
from contextlib import contextmanager

from rich.console import Console, RenderableType

from .progress import Progress, silent

_PAUSES = ("Compiling", "Waiting")


class _Console(Console):
    """Never reads markup in what it prints, which may come from a file."""

    def __init__(self, stderr: bool = False) -> None:
        super().__init__(stderr=stderr, markup=False, emoji=False, highlight=False)

    def on_broken_pipe(self) -> None:
        """A reader that has left, as `head` does, is no reason to stop work on the output files."""
        self.quiet = True
        with open(os.devnull, "wb") as nowhere:  # noqa: PTH123
            os.dup2(nowhere.fileno(), self.file.fileno())  # or Python complains when it flushes at exit


def printable(text: str) -> str:
    """One line, with control characters spelled out, so that no file or name can steer the terminal."""
    return "".join(character if character.isprintable() else ascii(character)[1:-1] for character in text)


def show(result: RenderableType) -> None:
    _Console().print(result, soft_wrap=isinstance(result, str))


def flush() -> None:
    """Send what others have printed, while a closed pipe can still be handled."""
    console = _Console()
    try:
        console.file.flush()
    except BrokenPipeError:
        console.on_broken_pipe()


def complain(message: str) -> None:
    _Console(stderr=True).print(f"primitiva: {printable(message)}", soft_wrap=True)


@contextmanager
def progress_bar(quiet: bool, logged: bool = False) -> Iterator[Progress]:
    """A bar on a terminal. Anywhere else only the long and unexpected waits are reported, such as compiling.

    Work of many minutes is `logged` there, with a line for each tenth.
    """
    console = _Console(stderr=True)
    if quiet:
        yield silent
    elif console.is_interactive:
        yield from _live_bar(console)
    else:
        yield _tenths() if logged else _compile_notice()


def _live_bar(console: Console) -> Iterator[Progress]:
    from rich import progress

    columns = (
        progress.BarColumn(),
        progress.TaskProgressColumn(),
        progress.TextColumn("{task.description}", markup=False),
    )
    # Refreshing by itself would take a thread, which Blender does not allow.
    with progress.Progress(*columns, console=console, transient=True, auto_refresh=False) as bar:
        task = bar.add_task("", total=1)
        yield lambda share, stage: bar.update(task, completed=share, description=printable(stage), refresh=True)


def _tenths() -> Progress:
    reported = set()

    def report(share: float, stage: str) -> None:
        if (tenth := int(10 * share)) not in reported:
            reported.add(tenth)
            complain(f"{10 * tenth}% {stage}")

    return report


def _compile_notice() -> Progress:
    reported = set()

    def report(_share: float, stage: str) -> None:
        if stage.startswith(_PAUSES) and stage not in reported:
            reported.add(stage)
            complain(stage)

    return report
