"""The way into the core: one detection, on points or on a mesh."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from ..progress import Progress
from .arrays import Floats, Ints
from .compiled import running
from .meshes.detection import detect_in_mesh
from .model import Model
from .points import detect_in_points
from .warming import compile_rare_kernels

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


def detect(
    points: Floats,
    faces: Ints | None,
    normals: Floats | None,
    viewpoint: Floats | None,
    options: dict[str, Any],
    progress: Progress,
) -> Model:
    """Normals and the viewpoint only tell which side the material is on. They do not change the shapes."""
    with reporting(options["threads"], progress) as reporter:
        if faces is None:
            model = detect_in_points(np.require(points, requirements="W"), normals, viewpoint, options, reporter)
            if reporter.compiled:
                compile_rare_kernels()
        else:
            model = detect_in_mesh(points, faces, options, reporter)
    reporter(1.0, "Done")
    return model
