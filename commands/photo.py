"""`primitiva.photo`, and the files that its result is written to."""

import os
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from .. import api
from ..blender import suffixes
from ..detectors.photo.layout.scaling import Known
from ..detectors.photo.result import Photo
from ..errors import PrimitivaError
from ..formats import photos, pictures
from ..formats.pictures import Photograph
from ..options import COMMON, METRES, PHOTO, READING, SOURCE, picked, resolve
from ..progress import Progress, silent

THROUGH_BLENDER = suffixes.WRITES_SCENE
WRITES = (".json", *photos.SUFFIXES, *THROUGH_BLENDER)

_SCALES = ("camera_height", "room_height", "length")


def read(path: api.AnyPath, **options: Any) -> Photograph:
    """The options are those of `options.SOURCE`, of which a photograph has use for `units` only."""
    if given := picked(READING, options):
        raise PrimitivaError(f"{next(iter(given))} is for scans, and does not apply to a photograph")
    return pictures.read_photograph(api.checked_path(path))


def photo(source: ArrayLike | Photograph | api.AnyPath, *, progress: Progress | None = None, **options: Any) -> Photo:
    """Find the camera, the room, the boxes on its floor and the normals of one photograph.

    The source is a picture's file, or its pixels in sRGB with the top row first: bytes, or shares of 1.
    The options are those of `options.PHOTO` and `options.COMMON`.
    """
    settings = resolve(PHOTO + COMMON, options)
    if isinstance(source, str | os.PathLike):
        source = read(source, **picked(SOURCE, settings))
    elif not isinstance(source, Photograph):
        source = Photograph(_checked_pixels(source), None)
    units = METRES[settings["units"] or "m"]
    known = _known(settings, source.pixels.shape[1::-1], units)
    from threadpoolctl import threadpool_limits

    from ..detectors.photo.pipeline import interpret
    from ..formats.normal_models import read_model

    model = read_model(Path(settings["model"]) if settings["model"] else None)
    focal = settings["focal"] or source.focal
    with threadpool_limits(1, "blas"):  # the matrices are small, and on a busy machine more threads are far slower
        found = interpret(source.pixels, focal, known, model, settings["variant"], progress or silent)
    return replace(
        found,
        units=units,
        options=api.recorded(settings),
        warnings=_doubts(found),
        inputs=[str(path) for path in (source.path, settings["model"]) if path],
    )


def _checked_pixels(source: ArrayLike) -> Any:
    try:
        pixels = np.asarray(source)
    except ValueError as error:
        raise PrimitivaError("A picture's rows must be equally long") from error
    pixels = pixels[..., None] if pixels.ndim == 2 else pixels
    if pixels.dtype.kind not in "uif" or pixels.ndim != 3 or pixels.shape[2] not in (1, 3, 4) or not pixels.size:
        raise PrimitivaError(f"Expected a picture's file, or (height, width, 3) numbers, not {source!r:.60}")
    pictures.check_pixels(*pixels.shape[:2])
    white = 1 if pixels.dtype.kind == "f" else 255
    if not 0 <= pixels.min() <= pixels.max() <= white:
        raise PrimitivaError("A picture's values must be whole numbers from 0 to 255, or shares from 0.0 to 1.0")
    colors = pixels[..., [0, 0, 0]] if pixels.shape[2] == 1 else pixels[..., :3]
    return np.ascontiguousarray(np.rint(colors * 255.0) if white == 1 else colors, np.uint8)


def _known(settings: dict[str, Any], size: tuple[int, ...], units: float) -> Known:
    if len(given := [name for name in _SCALES if settings[name]]) > 1:
        raise PrimitivaError(f"Only one length can set the scale, not both {given[0]} and {given[1]}")
    if length := settings["length"]:
        if len(length) != 5 or length[4] <= 0 or length[:2] == length[2:4]:
            raise PrimitivaError("length takes two different pixels and the distance between them: x1 y1 x2 y2 length")
        if not all(-1 <= value <= limit for value, limit in zip(length, size * 2, strict=False)):
            raise PrimitivaError(f"The pixels of length must be inside the photograph, which is {size[0]} x {size[1]}")
    return Known(settings["camera_height"], settings["room_height"], length, 1 / units)


def _doubts(found: Photo) -> list[str]:
    if found.doubt:
        return [found.doubt]
    if "focal" in found.camera.assumed:
        return [
            f"The lines do not tell the focal length, so it was taken for {found.camera.focal:.0f}; set it with focal"
        ]
    return []


def write(found: Photo, path: Path, _source: Any, name: str) -> None:
    api.check_writable(path, list(map(Path, found.inputs)), WRITES, THROUGH_BLENDER)
    if path.suffix.lower() == ".json":
        found.save(path)
    elif path.suffix.lower() in photos.MAPS:
        photos.write_normals(found, path)
    elif not found.groups:
        raise PrimitivaError(f"Cannot write {path}: nothing was found in {name}. {' '.join(found.warnings)}".strip())
    elif path.suffix.lower() in THROUGH_BLENDER:
        from ..blender import files as blender_files

        blender_files.write_photo(found, path, name)
    else:
        photos.write_meshes(found, path)
