"""Wavefront OBJ. All objects and groups make one capture."""

import re
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from .capture import Capture
from .columns import color_bytes
from .headers import cut_off
from .polygons import with_polygons
from .text import Rows, parse_rows, read_text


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
