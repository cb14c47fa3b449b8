"""A detection's files, and the checks that come before any output is written."""

import os
from collections.abc import Collection
from pathlib import Path

import numpy as np

from ..blender import suffixes as blender_suffixes
from ..detectors.model import Model, arrays_path
from ..errors import PrimitivaError
from ..files import replacing
from ..formats import depth_images, labelled, scenes, step, streaming
from ..formats.capture import Capture, check_labels
from .paths import AnyPath, checked_path, known_suffix, require_blender

LABELS = (".npy", *labelled.SUFFIXES, *depth_images.LABEL_SUFFIXES)
WRITES = (".json", ".csv", *(suffix for suffix in LABELS if suffix != ".ply"), *blender_suffixes.WRITES)


def write_model(model: Model, path: Path, capture: Capture | None, name: str) -> None:
    check_writable(path)
    if path.suffix.lower() == ".json":
        model.save(path)
    elif path.suffix.lower() == ".csv":
        _write_dimensions(path, *(_shown(model, capture) if capture else (model, None)))
    elif path.suffix.lower() not in blender_suffixes.WRITES:
        write_labels(model, path, capture)
    else:
        from ..blender import files as blender_files

        blender_files.write(*_shown(model, _needed(capture, path)), path, name)


def write_labels(model: Model, path: AnyPath, capture: Capture | None = None) -> None:
    """Write each point's or triangle's index into the primitives, or -1: alone, or with the capture as it was read."""
    if not isinstance(model, Model):
        raise PrimitivaError(f"Expected a model with labels, not {type(model).__name__}")
    path = checked_path(path)
    check_writable(path, suffixes=LABELS, through_blender=())
    if path.suffix.lower() == ".npy":
        _save_labels(model, path)
    elif path.suffix.lower() in depth_images.LABEL_SUFFIXES:
        depth_images.write_labels(model, capture, path)
    else:
        check_labels(model, capture := _needed(capture, path))
        labelled.write(capture, model.labels, path)


def _save_labels(model: Model, path: Path) -> None:
    with replacing(path) as scratch, scratch.open("wb") as file:  # given a name, numpy may add a suffix to it
        np.save(file, model.labels)


def _shown(model: Model, capture: Capture) -> tuple[Model, Capture]:
    model, capture = streaming.held(model, capture)
    return model, capture.usable()


def _needed(capture: Capture | None, path: Path) -> Capture:
    if not isinstance(capture, Capture):
        raise PrimitivaError(f"Cannot write {path}: this format also needs the capture that the model was found in")
    return capture


def _write_dimensions(path: Path, model: Model, capture: Capture | None) -> None:
    from ..detectors.inspection.distances import points_of
    from ..detectors.inspection.table import Subject, rows_of
    from ..formats.dimensions import write_dimensions

    subject = Subject(model)
    if capture:
        check_labels(model, capture)
        subject = Subject(model, points_of(model, capture.points, capture.faces), capture.faces is not None)
    write_dimensions(rows_of(subject), model.units, path)


def check_writable(
    path: Path,
    inputs: Collection[Path] = (),
    suffixes: Collection[str] = WRITES,
    through_blender: Collection[str] = blender_suffixes.WRITES,
) -> None:
    """Refuse, ahead of long work, an output that `write` would fail on or that would replace one of the inputs."""
    suffix = known_suffix(path, suffixes, "write")
    # Unlike the methods of Path, these functions answer False where a look is not allowed.
    if not os.path.isdir(path.parent):  # noqa: PTH112
        raise PrimitivaError(f"Cannot write {path}: the folder {path.parent} does not exist")
    if not os.access(path.parent, os.W_OK):
        raise PrimitivaError(f"Cannot write {path}: the folder {path.parent} is read-only")
    for target in filter(os.path.exists, [path, arrays_path(path)] if suffix == ".json" else [path]):
        if not target.is_file():
            raise PrimitivaError(f"Cannot write {target}: it exists and is not a file")
        if any(target.samefile(source) for source in filter(os.path.exists, inputs)):
            raise PrimitivaError(f"Cannot write {target}: it is the input, which is never overwritten")
    if suffix in through_blender:
        require_blender(path)
    if suffix in step.SUFFIXES:
        step.require_opencascade()
    if suffix == ".ifc":
        scenes.require_ifcopenshell()
