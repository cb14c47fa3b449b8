"""A solid, in the input's own coordinates. Needs numpy only."""

import json
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from ...detectors.arrays import Floats, Ints
from ...detectors.model import Model
from ...files import replacing
from .measures import areas
from .sections.section import Section

NONE = -1  # in place of a junction of a closed edge, or of the face beyond an open border
Loop = list[tuple[int, bool]]  # edges, each with whether it is walked from its start to its end


@dataclass
class Edge:
    """Where two faces meet, or where an open face ends."""

    kind: str  # "line", "circle", "spline" (smooth, through `points`) or "polyline"
    parameters: dict[str, Any]  # a circle's center, radius, and the axis about which the edge runs anticlockwise
    points: Floats  # (k, 3), dense, from start to end; a closed edge repeats its first
    junctions: tuple[int, int]  # at its start and end; both NONE if it is closed and meets no other edge
    faces: tuple[int, int]  # to its left and right, seen from outside; the right one is NONE on an open border
    vertices: list[int] = field(default_factory=list)  # of the solid's mesh; a closed edge repeats its first
    tangent: bool = False  # whether the faces meet smoothly

    @property
    def sweep(self) -> float:
        """The angle that a circle runs through."""
        spokes = self.points - self.parameters["center"]
        return float(
            np.unwrap(np.arctan2(spokes @ np.cross(self.parameters["axis"], spokes[0]), spokes @ spokes[0]))[-1]
        )


@dataclass
class Face:
    """One connected, trimmed piece of a surface. A whole sphere has no loops; a tube has two, and no seam."""

    kind: str  # a kind of primitive, or "free_form"
    parameters: dict[str, Any]  # the kind's keys of the result format
    loops: list[Loop]  # seen from outside, the face is to the left of each
    reversed: bool  # whether outside is against the plane's normal, or within a curved surface
    primitive: int | None  # the id of the primitive that it comes from
    inferred: bool = False  # whether the input shows little or nothing of it


@dataclass
class Solid:
    """Faces, the edges between them and the junctions of those, and the same as a mesh of polygons."""

    faces: list[Face]
    edges: list[Edge]
    junctions: Floats  # (j, 3)
    vertices: Floats  # (n, 3); the first are the junctions
    polygons: list[list[int]]  # anticlockwise from outside, without holes; a free-form face's are triangles
    face_of: Ints  # for each polygon
    triangles: Ints  # (m, 3): the polygons, split
    polygon_of: Ints  # for each triangle
    tolerance: float  # how far an edge or a junction may be from a surface that it lies on
    model: Model  # what it was made from, with the units, the up axis and the coordinate system
    history: dict[str, Any] | None = None  # how to construct it, if it is made of extrusions and revolutions
    warnings: list[str] = field(default_factory=list)
    no_history: str | None = None  # why there is no history
    sections: list[Section] = field(default_factory=list)  # what a .dxf file shows

    @classmethod
    def empty(cls, model: Model, warnings: list[str]) -> "Solid":
        points, numbers = np.empty((0, 3)), np.empty(0, np.int32)
        return cls([], [], points, points, [], numbers, numbers.reshape(0, 3), numbers, 0.0, model, None, warnings)

    @property
    def closed(self) -> bool:
        return bool(self.faces) and all(edge.faces[1] != NONE for edge in self.edges)

    @property
    def face_of_triangle(self) -> Ints:
        return self.face_of[self.polygon_of]

    @property
    def face_areas(self) -> Floats:
        """Those of the mesh."""
        return np.bincount(self.face_of_triangle, areas(self.vertices[self.triangles]), len(self.faces)).astype(float)

    @property
    def volume(self) -> float | None:
        """That of the mesh, if it is closed."""
        if not self.closed:
            return None
        return float(np.linalg.det((self.vertices - self.vertices[0])[self.triangles]).sum() / 6)

    def to_dict(self) -> dict[str, Any]:
        """The result format of its model, with `solid`, `wireframe` and `history`."""
        faces = [_flat(face) | {"loops": [list(map(list, loop)) for loop in face.loops]} for face in self.faces]
        edges = [
            _flat(edge) | {"points": edge.points.tolist(), "junctions": [*edge.junctions], "faces": [*edge.faces]}
            for edge in self.edges
        ]
        body = {"closed": self.closed, "volume": self.volume, "tolerance": self.tolerance, "faces": faces}
        mesh = {"vertices": self.vertices.tolist(), "polygons": self.polygons, "face_of": self.face_of.tolist()}
        return self.model.to_dict() | {
            "warnings": list(dict.fromkeys(self.model.warnings + self.warnings)),
            "solid": body | mesh,
            "wireframe": {"edges": edges, "junctions": self.junctions.tolist()},
            "history": self.history,
            "no_history": self.no_history,
        }

    def save(self, path: str | PathLike[str]) -> None:
        """Write the JSON file."""
        with replacing(Path(path)) as scratch:
            scratch.write_text(json.dumps(self.to_dict(), allow_nan=False), encoding="utf-8")


def _flat(part: Edge | Face) -> dict[str, Any]:
    return {"kind": part.kind} | part.parameters | {key: one for key, one in vars(part).items() if key != "parameters"}
