"""Blender's images, to and from pixels with the top row first."""

import io
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import bpy
import numpy as np
from bpy.types import Image
from numpy.typing import NDArray
from PIL import Image as Pillow

from ...errors import PrimitivaError
from ...formats import pictures
from ...formats.pictures import Photograph
from ...proxies.colors import to_srgb

_MOST_LOSSLESS = 1_000_000  # pixels; a larger PNG takes seconds to write


def photograph_of(image: Image) -> Photograph:
    """An unedited image is read from its file, which may also tell the focal length, and which way is up."""
    try:
        path = Path(bpy.path.abspath(image.filepath_raw, library=image.library))
        if image.source == "FILE" and path.suffix.lower() in pictures.SUFFIXES and not image.is_dirty:
            if image.packed_file:
                with TemporaryDirectory() as folder:
                    (unpacked := Path(folder, path.name)).write_bytes(image.packed_file.data)
                    return pictures.read_photograph(unpacked)._replace(path=None)
            if path.is_file():
                return pictures.read_photograph(path)
        return Photograph(_rendered(image) if image.type == "RENDER_RESULT" else _pixels(image), None)
    except PrimitivaError as error:
        raise PrimitivaError(f"Cannot use {image.name}: {error}") from error


def _rendered(image: Image) -> NDArray[np.uint8]:
    """A script can get at a render only through a file."""
    scene = bpy.context.scene
    with TemporaryDirectory() as folder:
        path = str(Path(folder, f"render{scene.render.file_extension}"))
        try:
            image.save_render(path, scene=scene)
        except RuntimeError as error:
            raise PrimitivaError("nothing has been rendered yet") from error
        saved = bpy.data.images.load(path)
        try:
            return _pixels(saved)
        finally:
            bpy.data.images.remove(saved)


def _pixels(image: Any) -> NDArray[np.uint8]:
    """With white behind what is transparent. Blender holds floats as linear light, multiplied by their alpha."""
    width, height = image.size
    if not width * height:
        raise PrimitivaError("it has no pixels; its file may be missing or damaged")
    pictures.check_pixels(height, width)
    values = np.empty((height, width, image.channels), np.float32)
    image.pixels.foreach_get(values.ravel())
    values = np.nan_to_num(values[::-1], copy=False).clip(0, 1)
    colors: Any = values[..., :3] if image.channels > 2 else values[..., [0, 0, 0]]
    alpha = values[..., 3:] if image.channels == 4 and image.alpha_mode in ("STRAIGHT", "PREMUL") else 1
    colors = (colors if image.is_float else colors * alpha) + (1 - alpha)
    if image.is_float and not image.colorspace_settings.is_data:
        colors = to_srgb(colors)
    return np.rint(colors.clip(0, 1) * 255).astype(np.uint8)


def new_picture(name: str, picture: Pillow.Image, is_data: bool = False) -> Image:
    """Packed as a file, which exporters copy as it is."""
    is_lossless = is_data or picture.width * picture.height <= _MOST_LOSSLESS
    suffix, settings = ("png", {"compress_level": 1}) if is_lossless else ("jpeg", {"quality": 95, "subsampling": 0})
    picture.save(file := io.BytesIO(), suffix, **settings)
    image: Any = bpy.data.images.new(name, 1, 1, is_data=is_data)
    image.pack(data=file.getvalue(), data_len=file.tell())
    image.source, image.filepath_raw = "FILE", f"//{bpy.path.clean_name(name)}.{suffix.replace('e', '')}"
    image.file_format = suffix.upper()
    return image


def new_values(name: str, *channels: NDArray[Any]) -> Image:
    """Up to three channels of numbers, packed at full precision."""
    height, width = channels[0].shape
    values = np.ones((height, width, 4), np.float32)
    values[::-1, :, : len(channels)] = np.dstack(channels)
    image: Any = bpy.data.images.new(name, width, height, float_buffer=True, is_data=True)
    image.pixels.foreach_set(values.ravel())
    image.pack()
    return image
