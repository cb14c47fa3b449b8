"""PLY point clouds and meshes."""

from pathlib import Path

import numpy as np

from ..errors import PrimitivaError
from .capture import Capture
from .columns import Columns, from_columns
from .headers import require
from .ply_elements import Element, Lists, read_elements
from .polygons import strip, with_polygons

_CORNERS = ("vertex_indices", "vertex_index")
_SPLATS_PER_CHUNK = 256
_PACKED_BITS = {"x": (21, 11), "y": (11, 10), "z": (0, 11)}  # shift and width


def read(path: Path) -> Capture:
    with path.open("rb") as stream:
        elements = read_elements(stream, _CORNERS)
    if "vertex" not in elements:
        raise PrimitivaError("the file holds no points")
    columns: Columns = elements["vertex"].columns
    if "packed_position" in columns and "chunk" in elements:
        columns = _splat_centres(elements["vertex"], elements["chunk"])
    capture = from_columns(columns)
    if "face" in elements:
        return with_polygons(capture, *_corners(elements["face"]))
    if "tristrips" in elements:
        return with_polygons(capture, *_strip_triangles(_corners(elements["tristrips"])))
    return capture


def _corners(element: Element) -> Lists:
    if not element.lists:
        raise PrimitivaError(f"its faces have no list named {' or '.join(_CORNERS)}")
    return next(iter(element.lists.values()))


def _strip_triangles(strips: Lists) -> Lists:
    triangles = strip(np.insert(strips.values.astype(np.int64), np.cumsum(strips.lengths), -1))
    return Lists(triangles.ravel(), np.full(len(triangles), 3))


def _splat_centres(splats: Element, chunks: Element) -> Columns:
    """Compressed Gaussian splats keep each position as fractions of the bounds of its chunk."""
    require(splats.count, chunks.count * _SPLATS_PER_CHUNK, "splats")
    packed = splats.columns["packed_position"].astype(np.uint32)
    chunk = np.arange(splats.count) // _SPLATS_PER_CHUNK
    centres = {}
    for axis, (shift, width) in _PACKED_BITS.items():
        if {f"min_{axis}", f"max_{axis}"} <= chunks.columns.keys():
            low, high = chunks.columns[f"min_{axis}"][chunk], chunks.columns[f"max_{axis}"][chunk]
            steps = 2**width - 1
            centres[axis] = low + (high - low) * ((packed >> shift & steps) / steps)
    return centres
