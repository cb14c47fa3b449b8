"""The pixels of PNG, PGM, EXR and .npy files, and labels as an image."""

from pathlib import Path
from tokenize import TokenError
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..detectors.model import Model
from ..errors import PrimitivaError
from ..files import replacing
from . import arrays
from .capture import Capture, check_labels
from .pictures import check_pixels, opened

LABEL_SUFFIXES = (".pgm", ".tif")


def read_depth(path: Path) -> NDArray[Any]:
    """The values as they are stored, with the top row first."""
    return {".exr": _read_exr, ".npy": _read_npy}.get(path.suffix.lower(), _read_grey)(path)


def is_deep(path: Path) -> bool:
    """Whether a PNG's header gives it one channel of 16 bits, as a depth image has and a picture has not."""
    with path.open("rb") as stream:
        return stream.read(26)[24:] == b"\x10\0"


def write_labels(model: Model, capture: Capture | None, path: Path) -> None:
    """A 16-bit image of each pixel's index into the primitives plus 1, with 0 for none."""
    from PIL import Image

    if capture is None or capture.camera is None:
        raise PrimitivaError(f"Cannot write {path}: labels form an image only with the capture of a depth image")
    check_labels(model, capture)
    pixels = np.zeros((capture.camera.height, capture.camera.width), np.uint16)
    pixels.ravel()[slice(None) if capture.rows is None else capture.rows] = model.labels + 1
    with replacing(path) as scratch:
        Image.fromarray(pixels).save(scratch)


def _read_grey(path: Path) -> NDArray[Any]:
    with opened(path, ("PNG", "PPM")) as image:
        arguments = image.tile[0].args
        pixels = np.asarray(image.convert("RGB") if image.mode in ("P", "1") else image)
        if image.format == "PPM" and image.mode == "I" and isinstance(arguments, tuple):
            return np.rint(pixels * (arguments[-1] / 65535)).astype(np.uint16)  # pillow stretches the stated maximum
        return pixels


def _read_npy(path: Path) -> NDArray[Any]:
    try:  # a map cannot hold objects, and is refused if the file is shorter than its header claims
        return np.array(arrays.numbers(np.lib.format.open_memmap(path, "r"), "it"))
    except (ValueError, EOFError, OverflowError, SyntaxError, TypeError, TokenError) as error:
        raise PrimitivaError(f"it is not a whole .npy array of numbers: {error}") from error


def _read_exr(path: Path) -> NDArray[Any]:
    import OpenEXR

    try:
        for part in OpenEXR.File(str(path), header_only=True).parts:
            low, high = part.header["dataWindow"]
            check_pixels(int(high[1]) - int(low[1]) + 1, int(high[0]) - int(low[0]) + 1)
        parts = OpenEXR.File(str(path), separate_channels=True).parts
        channels = {name: channel.pixels for part in parts for name, channel in part.channels.items()}
    except (RuntimeError, ValueError, KeyError) as error:
        raise PrimitivaError("it is cut off, damaged or no OpenEXR image") from error
    if not channels:
        raise PrimitivaError("it is cut off or damaged")
    return arrays.numbers(_depth_channel(channels), "its depth")


def _depth_channel(channels: dict[str, NDArray[Any]]) -> NDArray[Any]:
    """The one that is named as depth, or the grey that all but alpha share. Normal.Z is no depth."""
    named = [name for name in channels if name.lower() == "z" or "depth" in name.lower()]
    first, *others = (channels[name] for name in named or channels if name.split(".")[-1] != "A" or len(channels) == 1)
    if not named and not all(np.array_equal(first, other, equal_nan=True) for other in others):
        raise PrimitivaError(f"it is a colour picture: none of its channels {' '.join(channels):.80} is Z or Depth")
    return first
