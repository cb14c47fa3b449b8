"""The job that writes a solid to a file. It replaces the open file, so it runs in a scratch Blender only."""

from pathlib import Path

import bpy
import numpy as np
from bpy.types import Object

from ...errors import PrimitivaError
from ...formats.capture import Capture
from ...formats.mesh_files import Patch
from ...progress import Progress
from ...proxies.solids.solid import Solid
from .. import exporting, palette, viewport
from ..preview.picture import write_preview
from . import roots
from .build import build_solid


def write(solid: Solid, capture: Capture | None, path: str, name: str, progress: Progress) -> None:
    progress(0.0, "Writing")
    suffix = Path(path).suffix.lower()
    bpy.ops.wm.read_homefile(use_empty=True)
    try:
        if suffix == ".png":
            _write_picture(solid, capture, Path(path))
        elif suffix == ".blend":
            _save_blend(build_solid(solid, name), path)
        else:
            exporting.EXPORTERS[suffix](_with_mesh_only(build_solid(solid, name)), path)
    except OSError as error:
        raise PrimitivaError(str(error.strerror)) from error


def _write_picture(solid: Solid, capture: Capture | None, path: Path) -> None:
    """Each face has the colour of its primitive, and is grey if it has none."""
    places = {primitive.id: place for place, primitive in enumerate(solid.model.primitives)}
    owners = np.array([places.get(face.primitive, len(places)) for face in solid.faces], int)
    owners = owners[solid.face_of_triangle]
    patches = []
    for place in range(len(places) + 1):
        used, corners = np.unique(solid.triangles[owners == place], return_inverse=True)
        patches.append(Patch("", solid.vertices[used], corners.reshape(-1, 3).astype(np.int32), palette.COLORS[-1]))
    write_preview(solid.model, capture, patches, path)


def _save_blend(root: Object, path: str) -> None:
    (mesh,) = roots.parts(root, "mesh")
    bpy.context.view_layer.objects.active = mesh
    viewport.show_materials(root, bpy.data.screens)
    exporting.save_blend(root, [mesh], path)


def _with_mesh_only(root: Object) -> Object:
    bpy.data.batch_remove([obj for obj in root.children_recursive if roots.part_of(obj) != "mesh"])
    return root
