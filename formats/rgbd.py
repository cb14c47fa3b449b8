"""A tree of RGB-D frames to train on: pictures with their depth and camera, read when they are asked for."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..detectors.depth.camera import Camera
from ..errors import PrimitivaError
from .depth import checked_image, metres
from .depth_calibration import Calibration, calibration_found, calibration_of
from .depth_images import read_depth
from .folders import pairs_under
from .pictures import read_color
from .readers import reading

_KINECT_FOCAL = 525 / 640  # in widths


class Frame(NamedTuple):
    picture: NDArray[np.uint8]  # (height, width, 3)
    depth: NDArray[np.float32]  # (height, width) of z, NaN where unknown, and not always in metres
    camera: Camera


class Source(NamedTuple):
    color: Path
    depth: Path
    calibration: Calibration | None


@dataclass(frozen=True)
class Frames:
    """Reads a frame each time that it is indexed, and keeps none."""

    sources: list[Source]
    warnings: list[str]

    def __len__(self) -> int:
        return len(self.sources)

    def __iter__(self) -> Iterator[Frame]:
        return map(_read, self.sources)

    def __getitem__(self, index: int) -> Frame:
        return _read(self.sources[index])


def read_frames(folder: Path, intrinsics: Any = None) -> Frames:
    """Those of the folder and of all below it, in a fixed order. `intrinsics` replace any calibration files."""
    given = None if intrinsics is None else calibration_of(intrinsics)
    with reading(folder):
        pairs = pairs_under(folder)
        sources = [Source(color, depth, given or calibration_found(depth)) for depth, color in pairs if color]
        if not sources:
            raise PrimitivaError(
                "it holds no depth image with a colour image of the same name, such as 7.depth.png and 7.color.jpg, "
                "or depth/7.png and rgb/7.jpg"
            )
    lone = [depth for depth, color in pairs if not color]
    guessed = [source.depth for source in sources if not source.calibration]
    faults = (
        (lone, "Depth images without a colour image were left out"),
        (guessed, "A Kinect's camera was assumed for frames without a calibration file or intrinsics"),
    )
    return Frames(sources, [f"{fault}: {len(paths)}, such as {paths[0]}" for paths, fault in faults if paths])


def _read(source: Source) -> Frame:
    with reading(source.depth):
        pixels = read_depth(source.depth)
        if pixels.ndim == 3 and pixels.shape[2] in (3, 4) and not np.ptp(pixels[..., :3], axis=2).any():
            pixels = pixels[..., 0]  # grey, saved as colour
        height, width = checked_image(pixels, scale=1).shape  # normals need no scale, so 8 bits will do
        focal = _KINECT_FOCAL * max(width, height)
        calibration = source.calibration or Calibration((focal, focal, (width - 1) / 2, (height - 1) / 2))
        depth = metres(pixels.reshape(height, width), calibration.depth_scale).astype(np.float32)
        return Frame(_sized(read_color(source.color), width, height), depth, calibration.camera(width, height))


def _sized(picture: NDArray[np.uint8], width: int, height: int) -> NDArray[np.uint8]:
    """Many sensors record the same view with more pixels of colour than of depth."""
    from PIL import Image

    down, across = picture.shape[:2]
    if abs(down * width / across - height) > 1 + 0.01 * height:
        raise PrimitivaError(
            f"it has {width} x {height} pixels, so its colour image of {across} x {down} is another view"
        )
    return np.array(Image.fromarray(picture).resize((width, height), Image.Resampling.LANCZOS))
