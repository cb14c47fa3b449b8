"""The progress of kernels, apart from the detector, which is slow to import."""

from collections.abc import Iterator
from contextlib import contextmanager

from ..progress import Progress
from .compiled import running

COMPILING = "Compiling, for the first run only"


class _Reporter:
    """Progress that never runs backwards, and that says so while kernels are being compiled."""

    def __init__(self, progress: Progress) -> None:
        self._progress, self._share, self.compiled = progress, 0.0, False

    def __call__(self, share: float, stage: str) -> None:
        self._share = max(self._share, share)
        self._progress(self._share, COMPILING if self.compiled else stage)

    def compiling(self) -> None:
        self.compiled = True
        self._progress(self._share, COMPILING)


@contextmanager
def reporting(threads: int | None, progress: Progress) -> Iterator[_Reporter]:
    """Run kernels, and report their progress."""
    reporter = _Reporter(progress)
    with running(threads, reporter.compiling):
        yield reporter
