"""Depth images as captures: a point for each pixel, in metres, in the camera's frame."""

from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from ..errors import PrimitivaError
from ..options import DEPTH_SCALE
from . import arrays, depth_images, pictures
from .capture import Capture
from .depth_calibration import Calibration, calibration_beside, calibration_of

_MILLIMETRES = 1000.0
_SATURATED = 65535  # what 16-bit sensors write for no reading, besides 0
_SKY = 1e9  # renderers write 1e10, or the largest number that they have, where a ray hits nothing


def chunks(path: Path, options: Mapping[str, Any]) -> Iterator[Capture]:
    """The whole image as one chunk. An (n, 3) array is a cloud."""
    pixels = depth_images.read_depth(path)
    if path.suffix.lower() == ".npy" and pixels.shape[1:] == (3,):
        yield arrays.checked(pixels, None, None, None)
        return
    pixels, given = checked_image(pixels, options["depth_scale"]), options["intrinsics"]
    calibration = calibration_beside(path) if given is None else calibration_of(given)
    yield _capture(pixels, calibration, options["depth_scale"], options["color"])


def from_depth(
    depth: ArrayLike, intrinsics: Any, *, depth_scale: float | None = None, color: ArrayLike | Path | None = None
) -> Capture:
    """The capture of a (height, width) image of z, which is 0 or NaN where nothing was measured.

    `intrinsics` are fx, fy, cx and cy, a 3 x 3 matrix, or a calibration file. `depth_scale` is the value that stands
    for one metre: by default 1000 for whole numbers, and 1 for others. `color` is (height, width, 3) bytes, or a file.
    """
    pixels = arrays.numbers(depth, "depth")
    if np.ma.is_masked(depth):
        pixels = np.where(np.ma.getmaskarray(depth), pixels.dtype.type(0), pixels)
    scale = DEPTH_SCALE.checked(depth_scale)
    return _capture(checked_image(pixels, scale), calibration_of(intrinsics), scale, color)


def checked_image(pixels: NDArray[Any], scale: float | None) -> NDArray[Any]:
    pixels = pixels[..., 0] if pixels.ndim == 3 and pixels.shape[2] == 1 else pixels
    if pixels.ndim == 3 and pixels.shape[2] <= 4:
        raise PrimitivaError("it is a colour picture, where a depth image has one channel of distances")
    if pixels.ndim != 2 or not pixels.size:
        raise PrimitivaError(f"a depth image has the shape (height, width), not {pixels.shape}")
    if pixels.dtype.itemsize == 1 and not scale:
        raise PrimitivaError(
            "it has 8 bits a pixel, so it is a picture of depth and holds no distances; use the 16-bit or "
            "floating-point original, or give depth_scale if its values are in proportion to depth"
        )
    pictures.check_pixels(*pixels.shape)
    return pixels


def _capture(pixels: NDArray[Any], calibration: Calibration, scale: float | None, color: Any) -> Capture:
    camera = calibration.camera(*pixels.shape[::-1])
    depth = metres(pixels, scale or calibration.depth_scale)
    colors = None if color is None else _colors(color, pixels.shape)
    return Capture(camera.points(depth), colors=colors, viewpoint=np.zeros(3), units=1.0, up="-y", camera=camera)


def metres(pixels: NDArray[Any], scale: float | None) -> NDArray[np.float64]:
    is_whole = pixels.dtype.kind != "f"
    scale = scale or (_MILLIMETRES if is_whole else 1.0)
    top = _SATURATED if is_whole else min(_SKY, float(np.finfo(pixels.dtype).max))
    with np.errstate(all="ignore"):
        depth = np.divide(pixels, scale if scale >= 1 else 1 / scale, dtype=np.float64)  # RealSense states the inverse
        depth[(pixels <= 0) | (pixels == top if is_whole else pixels >= top)] = np.nan
    return depth


def _colors(color: Any, shape: tuple[int, ...]) -> NDArray[np.uint8]:
    pixels = pictures.read_color(Path(color)) if isinstance(color, str | Path) else arrays.numbers(color, "color")
    if pixels.dtype != np.uint8 or pixels.shape not in ((*shape, 3), (*shape, 4)):
        raise PrimitivaError(
            f"the colour image must be bytes of the shape {(*shape, 3)}, registered to the depth image, "
            f"not {pixels.dtype} of the shape {pixels.shape}"
        )
    return np.ascontiguousarray(pixels[..., :3]).reshape(-1, 3)
