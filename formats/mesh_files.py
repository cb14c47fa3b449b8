"""Meshes as OBJ, PLY and STL. Blender's exporters would cut map coordinates to single precision."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ..detectors.upright import upright

_STL_PRECISION = 1e-5  # of the model's size: binary STL is used where single precision is this good


class Patch(NamedTuple):
    """One object as triangles."""

    name: str
    points: NDArray[np.float64]
    faces: NDArray[np.int32]
    color: Any  # three shares, sRGB; or three for each point
    polygons: list[list[int]] | None = None  # in place of the triangles, where the format is sure to hold them


def joined(patches: list[Patch]) -> tuple[NDArray[np.float64], NDArray[np.int32], NDArray[np.intp]]:
    """All points, all triangles, and the patch of each point."""
    sizes = [len(patch.points) for patch in patches]
    faces = [patch.faces + np.int32(first) for patch, first in zip(patches, np.cumsum([0, *sizes]), strict=False)]
    return (
        np.concatenate([np.empty((0, 3)), *(patch.points for patch in patches)]),
        np.concatenate([np.empty((0, 3), np.int32), *faces]),
        np.repeat(np.arange(len(patches)), sizes),
    )


def _colors(patches: list[Patch]) -> NDArray[np.float64]:
    return np.concatenate([np.empty((0, 3)), *(np.broadcast_to(patch.color, patch.points.shape) for patch in patches)])


def write_obj(patches: list[Patch], path: Path) -> None:
    with path.open("w", encoding="utf-8", newline="\n") as file:
        file.write("# Primitiva\n")
        first = 1
        for patch in patches:
            file.write(f"o {patch.name.replace(' ', '_')}\n" + ("" if patch.polygons else "s 1\n"))
            np.savetxt(file, np.column_stack([patch.points, _colors([patch])]), "v %.15g %.15g %.15g %.3f %.3f %.3f")
            rings = patch.polygons or patch.faces.tolist()
            file.writelines(f"f {' '.join(str(first + corner) for corner in ring)}\n" for ring in rings)
            first += len(patch.points)


def write_ply(patches: list[Patch], path: Path) -> None:
    points, faces, _ = joined(patches)
    vertex_rows = np.empty(len(points), [("position", "<f8", 3), ("color", "u1", 3)])
    vertex_rows["position"] = points
    vertex_rows["color"] = (_colors(patches) * 255).round()
    face_rows = np.empty(len(faces), [("size", "u1"), ("corners", "<i4", 3)])
    face_rows["size"], face_rows["corners"] = 3, faces
    header = [
        "ply",
        "format binary_little_endian 1.0",
        f"element vertex {len(points)}",
        *(f"property double {axis}" for axis in "xyz"),
        *(f"property uchar {channel}" for channel in ("red", "green", "blue")),
        f"element face {len(faces)}",
        "property list uchar int vertex_indices",
        "end_header\n",
    ]
    path.write_bytes("\n".join(header).encode() + vertex_rows.tobytes() + face_rows.tobytes())


def write_stl(patches: list[Patch], path: Path) -> None:
    points, faces, _ = joined(patches)
    corners = points[faces]
    normals = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    normals /= np.linalg.norm(normals, axis=1, keepdims=True).clip(np.finfo(float).tiny)
    facets = np.column_stack([normals, corners.reshape(-1, 9)])
    if len(points) and np.abs(points.astype(np.float32) - points).max() > _STL_PRECISION * np.ptp(points, axis=0).max():
        facet = "facet normal %.7g %.7g %.7g\nouter loop\n" + "vertex %.15g %.15g %.15g\n" * 3 + "endloop\nendfacet"
        np.savetxt(path, facets, facet, header="solid primitiva", footer="endsolid primitiva", comments="")
        return
    rows = np.zeros(len(faces), [("facet", "<f4", 12), ("spare", "<u2")])
    rows["facet"] = facets
    path.write_bytes(b"Primitiva".ljust(80) + len(faces).to_bytes(4, "little") + rows.tobytes())


WRITERS: dict[str, Callable[[list[Patch], Path], None]] = {".obj": write_obj, ".ply": write_ply, ".stl": write_stl}


def write(patches: list[Patch], up: str | None, path: Path) -> None:
    """These formats name no unit, so they keep the input's. Blender takes OBJ to be Y-up, and the others Z-up."""
    turn = upright(up) @ upright("y" if path.suffix.lower() == ".obj" else "z").T
    WRITERS[path.suffix.lower()]([patch._replace(points=patch.points @ turn) for patch in patches], path)
