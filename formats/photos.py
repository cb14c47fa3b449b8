"""What was found in a photograph, as meshes and as maps of its pixels."""

from collections import Counter
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from ..detectors.arrays import Singles
from ..detectors.photo.result import Photo, normal_colors, shades_of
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


def write_normals(found: Photo, path: Path) -> None:
    _write_map(found.normals, normal_colors, path)


def write_confidence(found: Photo, path: Path) -> None:
    _write_map(found.confidence, lambda shares: np.dstack([shades_of(shares)] * 3), path)


def _write_map(values: Singles, colors_of: Callable[[Singles], NDArray[np.uint8]], path: Path) -> None:
    with replacing(path) as scratch:
        if path.suffix.lower() == ".npy":
            with scratch.open("wb") as file:  # given a name, numpy may add a suffix to it
                np.save(file, values)
        else:
            write_png(colors_of(values), scratch)
