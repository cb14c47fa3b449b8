"""Photographs and other pictures, through Pillow, as bytes of sRGB."""

import io
import math
import warnings
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..errors import PrimitivaError

SUFFIXES = (".jpg", ".jpeg", ".png", ".tif", ".tiff", ".webp", ".bmp", ".ppm")
MOST_PIXELS = 50_000_000
_FORMATS = ("JPEG", "PNG", "TIFF", "WEBP", "BMP", "PPM")
_FILM_DIAGONAL = math.hypot(36, 24)
_MILLIMETRES = {2: 25.4, 3: 10.0, 4: 1.0}  # in each of EXIF's units of resolution
_FOCAL_RANGE = (0.1, 50)  # in diagonals; beyond it, a camera wrote a placeholder


class Photograph(NamedTuple):
    pixels: NDArray[np.uint8]  # (height, width, 3), upright, with the top row first
    focal: float | None  # in pixels, if the file records it
    path: Path | None = None


def read_photograph(path: Path) -> Photograph:
    """As a viewer shows it: turned as its EXIF says, and with white behind what is transparent."""
    from PIL import ExifTags, ImageOps

    try:
        with opened(path, _FORMATS) as image:
            image.load()
            focal = None
            with suppress(ArithmeticError, LookupError, SyntaxError, TypeError, ValueError):  # the pixels are whole
                ImageOps.exif_transpose(image, in_place=True)
                focal = _focal(image.getexif().get_ifd(ExifTags.IFD.Exif), *image.size)
            return Photograph(_srgb(image), focal, path)
    except PrimitivaError as error:
        raise PrimitivaError(f"Cannot read {path}: {error}") from error


def read_color(path: Path) -> NDArray[np.uint8]:
    """The colours of a depth image. They are never turned, as that would part them from it."""
    try:
        with opened(path, _FORMATS) as image:
            return _srgb(image)
    except PrimitivaError as error:
        raise PrimitivaError(f"the colour image {path}: {error}") from error


def check_pixels(height: int, width: int) -> None:
    if height * width > MOST_PIXELS:
        raise PrimitivaError(f"{width:,} x {height:,} pixels are more than the limit of {MOST_PIXELS:,}")


@contextmanager
def opened(path: Path, formats: tuple[str, ...]) -> Iterator[Any]:
    from PIL import Image

    try:
        with warnings.catch_warnings(action="ignore"), Image.open(path, formats=formats) as image:
            check_pixels(image.height, image.width)
            yield image
    except Image.UnidentifiedImageError as error:
        raise PrimitivaError(f"it is damaged, or none of {', '.join(formats)}") from error
    except Image.DecompressionBombError as error:
        raise PrimitivaError(f"it claims more than the limit of {MOST_PIXELS:,} pixels") from error
    except (OSError, ValueError, SyntaxError) as error:
        raise PrimitivaError(getattr(error, "strerror", None) or f"it is cut off or damaged: {error}") from error


def _srgb(image: Any) -> NDArray[np.uint8]:
    from PIL import Image

    if image.mode.startswith(("I", "F")):  # Pillow would clip these at 255
        values = np.nan_to_num(np.asarray(image, np.float32), posinf=0).clip(0)
        white = max(float(values.max()), 1 if image.mode == "F" else 255)
        return np.repeat(np.rint(values * (255 / white)).astype(np.uint8)[..., None], 3, axis=2)
    profile = image.info.get("icc_profile")
    if image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA")).convert("RGB")
    if profile and image.mode in ("RGB", "CMYK"):
        image = _by_profile(image, profile)
    return np.array(image if image.mode == "RGB" else image.convert("RGB"))


def _by_profile(image: Any, profile: bytes) -> Any:
    from PIL import ImageCms

    with suppress(OSError, TypeError, ImageCms.PyCMSError):  # viewers too pass over a profile that is damaged
        source = ImageCms.ImageCmsProfile(io.BytesIO(profile))
        if "sRGB" not in ImageCms.getProfileDescription(source):
            return ImageCms.profileToProfile(image, source, ImageCms.createProfile("sRGB"), outputMode="RGB")
    return image


def _focal(tags: Mapping[int, Any], width: int, height: int) -> float | None:
    """The picture may have been scaled since it was taken. One that was cropped has an unknown field of view."""
    from PIL.ExifTags import Base

    short, long = sorted((width, height))
    taken = sorted((float(tags.get(Base.ExifImageWidth) or width), float(tags.get(Base.ExifImageHeight) or height)))
    zoom, diagonal = long / taken[1], math.hypot(width, height)
    if abs(zoom * taken[0] - short) > 1 + 0.01 * short:
        return None
    if equivalent := tags.get(Base.FocalLengthIn35mmFilm):
        focal = float(equivalent) * diagonal / _FILM_DIAGONAL
    else:
        density = float(tags[Base.FocalPlaneXResolution]) / _MILLIMETRES[tags.get(Base.FocalPlaneResolutionUnit, 2)]
        focal = float(tags[Base.FocalLength]) * density * zoom
    return focal if _FOCAL_RANGE[0] < focal / diagonal < _FOCAL_RANGE[1] else None
