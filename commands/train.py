"""`primitiva.train`: a model of surface normals, from a folder of RGB-D frames."""

import hashlib
import os
from collections.abc import Iterator
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from .. import api
from ..detectors.photo.camera import calibrate
from ..detectors.photo.patches.examples import Example, depth_normals, example_of
from ..detectors.photo.patches.model import VERSION, Arrays, NormalModel
from ..detectors.photo.patches.sheet import sheet_of
from ..detectors.photo.patches.training import Recipe, Stages, train_model
from ..errors import PrimitivaError
from ..files import replacing
from ..formats.checkpoints import Checkpoints
from ..formats.normal_models import read_model, write_model
from ..formats.png import write_png
from ..formats.readers import reading
from ..formats.rgbd import Frames, read_frames
from ..options import TRAIN, resolve
from ..progress import Progress, part_of, silent

FEWEST_FRAMES, MOST_FRAMES = 4, 2000
_LEAST_KNOWN = 0.3  # of a frame's normals


@dataclass(frozen=True)
class Training:
    model: NormalModel
    sheet: NDArray[np.uint8]  # a picture of the primitives
    frames: int
    steps: int
    resumed: bool
    warnings: list[str]


def sheet_path(output: Path) -> Path:
    return output.with_suffix(".primitives.png")


def train(
    folder: api.AnyPath, output: api.AnyPath | None = None, *, progress: Progress | None = None, **options: Any
) -> Training:
    """Learn to tell normals from one photograph. The options are those of `options.TRAIN`.

    With an `output`, the model and its sheet are written, and a training that was interrupted goes on where it stopped.
    """
    settings, progress = resolve(TRAIN, options), progress or silent
    folder, output = api.checked_path(folder), None if output is None else api.checked_path(output)
    frames = _thinned(read_frames(folder, settings["intrinsics"]))
    _check_count(len(frames), folder)
    steps = settings["steps"] or int(np.clip(3 * len(frames), 300, 6000))
    recipe = Recipe(settings["primitives"], steps, settings["seed"], None if settings["afresh"] else read_model())
    warnings, checkpoints = list(frames.warnings), None
    if output:
        inputs = [path for source in frames.sources for path in source[:2]]
        api.check_writable(output, inputs, (".npz",))
        api.check_writable(sheet_path(output), inputs, (".png",))
        key = _fingerprint(frames, recipe)
        checkpoints = Checkpoints(output.with_name(f"{output.name}.unfinished"), key)
        if checkpoints.outdated:
            warnings.append("The frames or options have changed since the unfinished training, so it started again")
    stages: Stages = checkpoints or (lambda _, work: work())

    with _workers(settings["threads"]) as pool:
        examples = _examples(frames, stages, pool, part_of(progress, 0, 0.25), warnings)
        _check_count(len(examples), folder)
        model, portraits = train_model(examples, recipe, stages, pool, part_of(progress, 0.25, 1))
    sheet = sheet_of(model.primitives, portraits)
    if output and checkpoints:
        write_model(model, output)
        with replacing(sheet_path(output)) as scratch:
            write_png(sheet, scratch)
        checkpoints.remove()
    return Training(model, sheet, len(examples), steps, bool(checkpoints and checkpoints.resumed), warnings)


def _check_count(count: int, folder: Path) -> None:
    if count < FEWEST_FRAMES:
        raise PrimitivaError(f"Training needs {FEWEST_FRAMES} frames with depth or more, and {folder} has {count}")


def _thinned(frames: Frames) -> Frames:
    """Bounds the memory."""
    if len(frames) <= MOST_FRAMES:
        return frames
    sources = [frames.sources[number * len(frames) // MOST_FRAMES] for number in range(MOST_FRAMES)]
    warning = f"Of {len(frames):,} frames, {MOST_FRAMES:,} were used, evenly spread"
    return replace(frames, sources=sources, warnings=[*frames.warnings, warning])


def _fingerprint(frames: Frames, recipe: Recipe) -> str:
    """Of the files' contents, so that they may be moved or copied between two runs."""
    digest = hashlib.sha256(repr((VERSION, recipe._replace(base=None))).encode())
    for layer in recipe.base.weights.values() if recipe.base else ():
        digest.update(layer.tobytes())
    for source in frames.sources:
        digest.update(repr(source.calibration).encode())
        for path in (source.color, source.depth):
            with reading(path):
                digest.update(path.read_bytes())
    return digest.hexdigest()[:16]


@contextmanager
def _workers(threads: int | None) -> Iterator[Executor]:
    """BLAS keeps to one thread: its own are slow on small matrices, and their number would change the rounding."""
    from threadpoolctl import threadpool_limits

    pool = ThreadPoolExecutor(min(threads or 8, os.cpu_count() or 1))
    with threadpool_limits(1, "blas"):
        try:
            yield pool
        finally:
            pool.shutdown(cancel_futures=True)


def _examples(frames: Frames, stages: Stages, pool: Executor, progress: Progress, warnings: list[str]) -> list[Example]:
    def prepared(number: int) -> Arrays:
        picture, depth, camera = frames[number]
        # The focal length is estimated though it is known, as the network must learn how far to trust an estimate.
        return example_of(picture, depth_normals(depth, camera), calibrate(picture)).arrays()

    def example(number: int) -> Example:
        return Example.from_arrays(stages(f"frame-{number}", partial(prepared, number)))

    examples, empty = [], []
    for number, one in enumerate(pool.map(example, range(len(frames)))):
        progress(number / len(frames), "Reading frames")
        if one.normals.any(axis=2).mean() < _LEAST_KNOWN:
            empty.append(frames.sources[number].depth)
        else:
            examples.append(one)
    if empty:
        warnings.append(f"Frames with too little depth were left out: {len(empty)}, such as {empty[0]}")
    return examples
