"""Wavefront OBJ. All objects and groups make one capture."""

import os
import re
from itertools import islice
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from .capture import Capture
from .columns import color_bytes
from .headers import cut_off
from .polygons import with_polygons
from .text import Rows, parse_rows, read_text

LIBRARY = re.compile(rb"^[ \t]*mtllib[ \t]+(.*\S)", re.MULTILINE)
_VERTEX = re.compile(rb"^[ \t]*v(?:[ \t]+[+-]?(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d+)?){3}", re.MULTILINE)
_SAMPLE = 1000


def read(path: Path) -> Capture:
    # Patterns that start with a line feed are found far faster than those that start with `^`.
    text = "\n" + re.sub(r"#.*", "", read_text(path)).replace("\\\n", " ")
    if text[text.rindex("\n") :].strip() in ("v", "vn", "vt", "f"):
        raise cut_off("its last line has no values")
    vertices = parse_rows(_statements(text, "v"))
    capture = Capture(vertices.table(3, "vertex"), up="y")  # the convention, which Blender's importer follows too
    if len(vertices) and (vertices.lengths >= 6).all():
        capture.colors = color_bytes(vertices.table(6, "vertex")[:, 3:])
    faces = parse_rows(re.sub(r"/\S*", "", _statements(text, "f")), np.int64)
    if len(faces):
        if faces.lengths[-1] < 3 and not text.endswith("\n"):
            raise cut_off("its last face has fewer than three corners")
        return with_polygons(capture, _corners(text, faces), faces.lengths)
    normals = parse_rows(_statements(text, "vn"))
    if len(normals) == len(vertices):
        capture.normals = normals.table(3, "normal")
    return capture


def first_vertices(path: Path) -> NDArray[np.float64]:
    """Enough of them to tell where a file lies."""
    lines = [found[0] for found in islice(_VERTEX.finditer(path.read_bytes()), _SAMPLE)]
    return np.array([line.split()[1:] for line in lines], np.float64).reshape(-1, 3)


def shifted_copy(path: Path, copy: Path, shift: NDArray[np.float64]) -> Path:
    """Write the file with all its vertices moved. The copy still finds its materials."""

    def moved(vertex: re.Match[bytes]) -> bytes:
        return b"v %.15g %.15g %.15g" % tuple(shift + [float(word) for word in vertex[0].split()[1:]])

    def found(library: re.Match[bytes]) -> bytes:
        return b"mtllib " + os.fsencode(os.path.relpath(path.parent / os.fsdecode(library[1]), copy.parent))

    copy.write_bytes(LIBRARY.sub(found, _VERTEX.sub(moved, path.read_bytes())))
    return copy


def _statements(text: str, keyword: str) -> str:
    """What follows the keyword, on each line that starts with it."""
    return "\n".join(re.findall(rf"\n[ \t]*{keyword}[ \t]+([^\s/].*)", text))


def _corners(text: str, faces: Rows) -> NDArray[np.int64]:
    """Indices from 0. The file's count from 1, or if negative, back from the latest vertex."""
    if faces.values.min() >= 0:
        return faces.values - 1
    is_vertex = np.array(re.findall(r"\n[ \t]*([vf])[ \t]+[^\s/]", text)) == "v"
    vertices_so_far = np.repeat(np.cumsum(is_vertex)[~is_vertex], faces.lengths)
    return np.where(faces.values < 0, faces.values + vertices_so_far, faces.values - 1)
