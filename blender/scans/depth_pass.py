"""The depth that the scene's camera sees, from a new render or from an image, as a capture in the camera's frame."""

from contextlib import ExitStack, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import bpy
import numpy as np
import OpenEXR
from bpy.types import Image, Scene, ViewLayer
from numpy.typing import NDArray

from ...detectors.upright import upright
from ...errors import PrimitivaError
from ...formats import depth, depth_images
from ...formats.capture import Capture
from ...options import AXES
from ..units import scene_units
from .cameras import pinhole, pose_of

_FILES = (".exr", ".png")  # Blender would round or colour-manage their values


def rendered_depth(scene: Scene, layer: ViewLayer) -> NDArray[Any]:
    """From one sample of the scene's own engine, with nothing that blurs or crops."""
    copy: Any = scene.copy()
    with ExitStack() as stack:
        stack.callback(bpy.data.scenes.remove, copy)
        render = copy.render
        render.use_compositing = render.use_sequencer = render.use_border = render.use_motion_blur = False
        render.use_multiview = False
        copy.eevee.taa_render_samples, copy.display.render_aa = 1, "OFF"
        if render.engine == "CYCLES":
            copy.cycles.samples, copy.cycles.use_denoising = 1, False
        for one in copy.view_layers:
            one.use = one.use_pass_z = one.name == layer.name
        _set_for_now(stack, copy.camera.data.dof, use_dof=False)
        try:
            bpy.ops.render.render(scene=copy.name)
        except RuntimeError as error:
            raise PrimitivaError(f"Cannot render: {str(error).strip()}") from error
        return _saved_depth(next(one for one in bpy.data.images if one.type == "RENDER_RESULT"), copy)


def image_depth(image: Image, scene: Scene) -> NDArray[Any]:
    """With the top row first."""
    if image.type == "RENDER_RESULT":
        return _saved_depth(image, scene)
    path = Path(bpy.path.abspath(image.filepath, library=image.library))
    if image.source == "FILE" and path.suffix.lower() in _FILES and not image.is_dirty:
        if image.packed_file is None:
            return depth_images.read_depth(path)
        with TemporaryDirectory() as folder:
            (unpacked := Path(folder, f"depth{path.suffix}")).write_bytes(image.packed_file.data)
            return depth_images.read_depth(unpacked)
    if not (image.is_float and image.has_data):
        raise PrimitivaError("it has no floating-point pixels, and is no PNG or EXR file")
    pixels = np.empty((image.size[1], image.size[0], image.channels), np.float32)
    image.pixels.foreach_get(pixels.ravel())  # type: ignore[attr-defined]
    return pixels[::-1, :, 0]


def depth_capture(pixels: NDArray[Any], scene: Scene, depth_scale: float | None, is_radial: bool) -> Capture:
    """In Blender units, which are also those of floating-point pixels that have no `depth_scale`."""
    lens: Any = scene.camera.data
    camera, units = pinhole(scene, pixels.shape[1], pixels.shape[0]), scene_units(scene)
    z = depth.metres(depth.checked_image(pixels, depth_scale), depth_scale)
    if depth_scale or pixels.dtype.kind != "f":
        z /= units or 1.0
    across, down = camera.slopes()
    z[z >= 0.9999 * lens.clip_end] = np.nan  # some engines give the sky this depth
    up = max(AXES, key=lambda axis: upright(axis)[:, 2] @ pose_of(scene.camera)[2, :3])
    if np.isnan(z).all():
        raise PrimitivaError("The camera sees no surface")
    if lens.type == "ORTHO":
        points = np.stack(np.broadcast_arrays(across, down[:, None], z), axis=2).reshape(-1, 3)
        return Capture(points, normals=np.tile([0.0, 0.0, -1.0], (len(points), 1)), units=units, up=up)
    if is_radial:
        z /= np.sqrt(1 + across**2 + down[:, None] ** 2)
    return Capture(camera.points(z), viewpoint=np.zeros(3), units=units, up=up, camera=camera)


def _set_for_now(stack: ExitStack, holder: Any, **values: Any) -> None:
    """One value may limit the next, so they are put back in the same order."""
    for name in reversed(values):
        stack.callback(setattr, holder, name, getattr(holder, name))
    for name, value in values.items():
        setattr(holder, name, value)


def _saved_depth(result: Image, scene: Scene) -> NDArray[Any]:
    """A script can get at the passes of a render only through a file."""
    settings = scene.render.image_settings
    wanted = {"media_type": "MULTI_LAYER_IMAGE"} if hasattr(settings, "media_type") else {}  # from Blender 5
    wanted |= {"file_format": "OPEN_EXR_MULTILAYER", "color_mode": "RGBA", "color_depth": "32"}
    with TemporaryDirectory() as folder, ExitStack() as stack:
        _set_for_now(stack, settings, **wanted)
        with suppress(RuntimeError):  # there is no render yet
            result.save_render(str(path := Path(folder, "depth.exr")), scene=scene)
            parts = OpenEXR.File(str(path), header_only=True).parts
            if any(".Depth." in channel.name for part in parts for channel in part.header["channels"]):
                return depth_images.read_depth(path)
    raise PrimitivaError("the render has no depth; turn on the view layer's Z pass, and render")
