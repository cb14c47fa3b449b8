"""Detection, by the search that suits the capture."""

import os
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..detectors.detail.sampling import unbuilt_tree
from ..detectors.model import Model
from ..detectors.tiles import LARGE, Mapper
from ..detectors.upright import upright
from ..formats import streaming
from ..formats.capture import Capture
from ..options import COMMON, DETECT, READING, picked, resolve
from ..progress import Progress, part_of, silent
from .paths import AnyPath, is_folder
from .reading import checked_capture, stream


def detect(
    source: ArrayLike | Capture | AnyPath,
    faces: ArrayLike | None = None,
    normals: ArrayLike | None = None,
    *,
    progress: Progress | None = None,
    mapper: Mapper = map,
    **options: Any,
) -> Model:
    """Find the primitives in (n, 3) points, a capture, a file or a folder of frames.

    With (m, 3) `faces` the input is a mesh, and each face gets a label; otherwise each point does. `faces` and
    (n, 3) `normals` take the place of the source's own. `progress` is called with the share done and the name of
    the stage, and may raise to cancel. The options are those of `options.DETECT` and `options.COMMON`.
    A large cloud may be searched in tiles, which `mapper` can spread over other processes.
    """
    if is_folder(source) and faces is None and normals is None:
        from .sequence import fuse

        return fuse(str(source), progress=progress, **options).model
    settings = detection_settings(options)
    if isinstance(source, str | os.PathLike) and faces is None and normals is None:
        source = stream(source, **picked(READING, settings))
    capture = checked_capture(source, faces, normals, settings)
    model = searched(capture, settings | {"up": capture.up}, progress or silent, mapper)
    model = replace(
        model, units=capture.units, up=capture.up, crs=capture.crs, warnings=capture.warnings + model.warnings
    )
    model.options = recorded(settings | capture.reading)
    model.tree = model.tree or unbuilt_tree(model, capture.points, capture.faces)
    model = model.at(settings["count"]) if settings["count"] else model
    if capture.camera and not (settings["regularize"] or settings["align"]):  # frames come faster than these are read
        as_found = replace(model, primitives=list(model.primitives))
        model.defer_structure(partial(with_structure, as_found, capture.part(np.arange(0)), settings, silent))
        return model
    return with_structure(model, capture, settings, part_of(progress or silent, 1, 1))


def searched(capture: Capture, settings: dict[str, Any], progress: Progress, mapper: Mapper = map) -> Model:
    from ..detectors import pipeline

    if capture.camera and capture.faces is None:
        from ..detectors.depth import detection as depth

        if depth.suits(capture.camera, capture.points, settings):
            return depth.detect_in_depth(capture.points, capture.camera, settings, progress)
    if capture.splats is not None and capture.opacity is not None and capture.faces is None:
        from ..detectors.splats import detect_in_splats

        return detect_in_splats(capture.points, capture.splats, capture.opacity, settings, progress)
    if capture.faces is None and len(capture.points) > LARGE:
        from ..detectors.tiles.detection import Cloud, detect_in_tiles

        return detect_in_tiles(Cloud(capture.points, capture.normals, capture.viewpoint), settings, progress, mapper)
    return pipeline.detect(capture.points, capture.faces, capture.normals, capture.viewpoint, settings, progress)


def detection_settings(options: dict[str, Any]) -> dict[str, Any]:
    settings = resolve(DETECT + COMMON, options)
    return settings | {"regularize": any(settings[name] for name in ("regularize", "locks", "round_to"))}


def with_structure(
    model: Model, capture: Capture, settings: dict[str, Any], progress: Progress, relations: Any = None
) -> Model:
    """The model with its relations and groups; regularized and aligned, if the settings say so."""
    from ..detectors.assemblies.finding import assembled
    from ..detectors.relations import alignment, finding
    from ..detectors.relations.fits import fits_of
    from ..detectors.reporter import reporting

    is_mesh = capture.faces is not None
    with reporting(settings["threads"], progress) as reporter:
        if settings["regularize"]:
            from ..detectors.relations.regularizing import regularized

            few, part = streaming.held(model, capture)
            few = regularized(replace(few, tree=model.tree), part.points, part.faces, relations, settings, reporter)
            model = replace(few, labels=model.labels)
        if not model.primitives:
            return model
        fits = fits_of(model, is_mesh)
        if not settings["regularize"]:
            model = replace(model, relations=finding.find(fits))
        if settings["align"]:
            model = alignment.aligned(model, fits, upright(model.up))
        return assembled(model, fits, is_mesh or capture.normals is not None or capture.viewpoint is not None)


def recorded(settings: dict[str, Any]) -> dict[str, Any]:
    """The options as JSON has them. The thread count changes no result, so it must change no file either."""
    plain = {name: list(value) if isinstance(value, tuple) else value for name, value in settings.items()}
    unset = {one.name for one in READING if plain.get(one.name) is None}
    return {name: value for name, value in plain.items() if name not in {"threads", *unset}}
