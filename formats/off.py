"""Geomview's OFF meshes, in text."""

import re
from pathlib import Path

from ..errors import PrimitivaError
from .capture import Capture
from .columns import COLOR, NORMAL, POSITION, from_columns
from .headers import count, require
from .polygons import runs, with_polygons
from .text import parse_rows, read_text

# Some data sets run the counts on after the keyword, as in "OFF490 518 0". The keyword and the edges are optional.
_HEADER = re.compile(
    r"\s*(?:(?:ST)?(?P<color>C)?(?P<normal>N)?OFF\s*)?(?P<vertices>\d+)[ \t]+(?P<faces>\d+)[ \t\d]*(?:\n|$)",
    re.IGNORECASE,
)


def read(path: Path) -> Capture:
    text = re.sub(r"#.*", "", read_text(path))
    if not (header := _HEADER.match(text)):
        raise PrimitivaError("it is cut off or not an OFF file: it does not start with 'OFF' and two counts")
    vertex_count, face_count = count(header["vertices"]), count(header["faces"])
    require(vertex_count + face_count, text.count("\n", header.end()) + 1, "lines or more")
    rows = parse_rows(text[header.end() :])
    require(vertex_count + face_count, len(rows), "vertices and faces")
    vertices, faces = rows[:vertex_count], rows[vertex_count : vertex_count + face_count]

    names = POSITION + (NORMAL if header["normal"] else ())
    if header["color"] and (vertices.lengths >= len(names) + 3).all():  # else the colours are on the faces
        names += COLOR
    capture = from_columns(dict(zip(names, vertices.table(len(names), "vertex").T, strict=True)))
    sizes = faces.list_lengths(faces.values[faces.starts], 1, "face")
    return with_polygons(capture, faces.values[runs(faces.starts + 1, sizes)], sizes)
