"""What was found in a photograph, as meshes and as maps of its pixels."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from ..detectors.arrays import Singles
from ..detectors.photo.result import Photo
from ..files import replacing
from ..proxies.colliders.result import placed_mesh
from ..proxies.scenes.palette import COLORS
from . import mesh_files
from .png import write_png

MAPS = (".npy", ".png")
SUFFIXES = (*mesh_files.WRITERS, *MAPS)

_QUAD = np.array([[0, 1, 2], [0, 2, 3]], np.int32)


def patches_of(found: Photo) -> Iterator[mesh_files.Patch]:
    """A rectangle for each side of the room, and a closed mesh for each box."""
    counts: Counter[str] = Counter()
    for group in found.groups:
        counts[kind := group["kind"]] += 1
        if kind == "box":
            points, faces = placed_mesh(group)[:2]
        else:
            extent = found.primitives[group["members"][0]].extent
            points, faces = np.dot(extent.loops[0], extent.axes[:2]) + extent.origin, _QUAD
        color = [channel / 255 for channel in bytes.fromhex(COLORS.get(kind, COLORS["object"]))]
        yield mesh_files.Patch(f"{kind.title()} {counts[kind]}", points, faces, color)


def write_meshes(found: Photo, path: Path) -> None:
    with replacing(path) as scratch:
        mesh_files.write(list(patches_of(found)), found.up, scratch)


def normal_colors(found: Photo) -> Singles:
    """The usual colours of a normal map, from 0 to 1: red to the right, green up, and blue towards the camera."""
    return found.normals * np.array([0.5, -0.5, -0.5], np.float32) + 0.5


def write_normals(found: Photo, path: Path) -> None:
    _write_map(found.normals if path.suffix.lower() == ".npy" else normal_colors(found), path)


def write_confidence(found: Photo, path: Path) -> None:
    _write_map(found.confidence, path)


def _write_map(values: Singles, path: Path) -> None:
    with replacing(path) as scratch:
        if path.suffix.lower() == ".npy":
            with scratch.open("wb") as file:  # given a name, numpy may add a suffix to it
                np.save(file, values)
        else:
            shades = np.atleast_3d(np.rint(values.clip(0, 1) * 255).astype(np.uint8))
            write_png(np.broadcast_to(shades, (*values.shape[:2], 3)), scratch)
