"""The job that writes a photograph's result to a file. It replaces the open file, so it runs in a scratch Blender."""

from pathlib import Path

import bpy
from bpy.types import Object

from ...detectors.photo.result import Photo
from ...errors import PrimitivaError
from ...progress import Progress
from .. import exporting, records, viewport
from ..assets.writers import save_images, texture_folder
from ..suffixes import BY_TARGET
from . import roots
from .building import build_photo
from .material import keep_only_baked


def write(found: Photo, path: str, name: str, progress: Progress) -> None:
    progress(0.0, "Writing")
    bpy.ops.wm.read_homefile(use_empty=True)
    suffix = Path(path).suffix.lower()
    root = build_photo(found, name, normal_map=suffix == ".blend" and bool(found.coarse_normals.size))
    try:
        if suffix == ".blend":
            viewport.show_photo(root, bpy.data.screens)
            exporting.save_blend(root, roots.surfaces(root), path)
        else:
            _for_others(root, texture_folder(Path(path)) if suffix in BY_TARGET["usd"] else None)
            exporting.EXPORTERS[suffix](root, path)
    except OSError as error:
        raise PrimitivaError(str(error.strerror)) from error


def _for_others(root: Object, folder: Path | None) -> None:
    """Other programs get the surfaces and the camera. USD cannot hold the texture, which goes into the folder."""
    material = records.value(root, "material")
    keep_only_baked(material)
    bpy.data.batch_remove(set(bpy.data.objects) - {root, roots.camera_of(root), *roots.surfaces(root)})
    if folder:
        save_images([material], folder)
