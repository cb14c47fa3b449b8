"""Files, folders and arrays as captures."""

import os
from collections.abc import Callable, Iterable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from ..blender import suffixes as blender_suffixes
from ..errors import PrimitivaError
from ..formats import arrays, readers, robots, streaming
from ..formats.capture import Capture
from ..options import FOLDER, METRES, READING, SOURCE, Option, picked, resolve
from .paths import AnyPath, checked_path, is_folder, known_suffix, require_blender

_MAX_POINTS = Option("max_points", int, None, "Thin a cloud to at most this many points", minimum=1)
READS = (*readers.READERS, *blender_suffixes.READS)


def read(path: AnyPath, *, max_points: int | None = None, **options: Any) -> Capture:
    """Read a point cloud or a mesh, in the format that the suffix names. The options are those of `options.SOURCE`.

    `units` and `up` say what the coordinates mean, in place of what the file says. They convert nothing.
    A cloud of more than `max_points` is thinned evenly as it is read, and its `rows` say which points were kept.
    """
    most = _MAX_POINTS.checked(max_points)
    return _read(path, options, partial(streaming.thinned, most=most) if most else None)


def stream(path: AnyPath, **options: Any) -> Capture:
    """`read`, for `detect` and `write` alone: the arrays of a large cloud are in temporary files."""
    return _read(path, options, streaming.spooled)


def _read(path: AnyPath, options: dict[str, Any], gather: Callable[[Iterable[Capture]], Capture] | None) -> Capture:
    settings = resolve(SOURCE, options)
    path = checked_path(path)
    if is_folder(path):
        from .sequence import fuse

        fused = replace(fuse(path, **settings).capture, reading=picked(READING, settings))
        return gather([fused]) if gather else fused
    readers.check_readable(path)
    if unfit := picked(FOLDER, settings):
        raise PrimitivaError(f"{next(iter(unfit))} applies to a folder of frames, and {path} is a file")
    if readers.READERS.get(path.suffix.lower()) == "depth" and settings["units"] and not settings["depth_scale"]:
        settings["depth_scale"] = 1 / METRES[settings["units"]]  # the unit of its values; its points are in metres
    if path.suffix.lower() in robots.READS:
        raise PrimitivaError(f"Cannot read {path}: it is a robot, to whose links `primitiva colliders` fits shapes")
    if known_suffix(path, READS, "read") in readers.READERS:
        return framed(gather(readers.chunks(path, settings)) if gather else readers.read(path, settings), settings)
    require_blender(path)
    from ..blender import files as blender_files

    capture = readers.gathered(path, [blender_files.read_capture(path)], settings)
    return framed(gather([capture]) if gather else capture, settings)


def checked_capture(
    source: ArrayLike | Capture | AnyPath, faces: ArrayLike | None, normals: ArrayLike | None, settings: dict[str, Any]
) -> Capture:
    """The arguments of `detect` as one capture, whose arrays are fit for the core."""
    if isinstance(source, Capture) and streaming.is_spooled(source):
        return streaming.converted(source, partial(checked_capture, faces=None, normals=None, settings=settings))
    given = framed(_as_capture(source, settings), settings).usable()
    capture = arrays.checked(
        given.points,
        given.faces if faces is None else faces,
        given.normals if normals is None else normals,
        given.viewpoint,
    )
    if given.splats is not None:
        capture.normals = None  # a splat has two sides, so its normal does not tell which is outside
    if capture.normals is None and given.viewpoints is not None and np.isfinite(given.viewpoints).any():
        # Normals only tell the side that is outside, and each point was seen from there.
        capture.normals = np.nan_to_num(given.viewpoints[given.scans] - capture.points, copy=False)
    return replace(given, **{name: getattr(capture, name) for name in ("points", "faces", "normals", "viewpoint")})


def _as_capture(source: ArrayLike | Capture | AnyPath, settings: dict[str, Any]) -> Capture:
    if isinstance(source, str | os.PathLike):
        return read(source, **picked(READING, settings))
    capture = source if isinstance(source, Capture) else Capture(arrays.triples(source, "points"))
    for name, value in picked(READING, settings).items():
        if resolve(READING, capture.reading)[name] != value:  # the labels would not match the caller's points
            raise PrimitivaError(f"{name} applies when a file is read: give it with a path, or to primitiva.read")
    return capture


def framed(capture: Capture, settings: dict[str, Any]) -> Capture:
    if settings["units"] and capture.stretch is not None:  # the unit is that of heights too, but degrees stay degrees
        x, y = capture.stretch[:2] * (capture.units or 1) / METRES[settings["units"]]
        capture = replace(capture, stretch=None if capture.stretch[0] == 1 else np.array([x, y, 1]))
    units = capture.units if capture.camera else METRES.get(settings["units"], capture.units)
    return replace(capture, units=units, up=settings["up"] or capture.up)
