"""Faces into shells, and closed shells into bodies with their voids."""

from dataclasses import dataclass

import numpy as np
from OCP.TopoDS import TopoDS_Compound, TopoDS_Shape, TopoDS_Shell, TopoDS_Solid
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from ...detectors.arrays import Floats, Ints
from ...proxies.solids.solid import NONE, Solid
from .kernel import BUILDER


@dataclass
class Bodies:
    shape: TopoDS_Shape
    pieces: list[list[TopoDS_Shape]]  # of each of the solid's faces
    titles: list[str]  # of the same, such as "inferred plane"


def assembled(solid: Solid, pieces: list[list[TopoDS_Shape]], faceted: set[int]) -> Bodies:
    titles = [
        "inferred " * face.inferred
        + ("free-form" if face.kind == "free_form" else "faceted " * (index in faceted) + face.kind)
        for index, face in enumerate(solid.faces)
    ]
    return Bodies(_shape(solid, pieces), pieces, titles)


def _shape(solid: Solid, pieces: list[list[TopoDS_Shape]]) -> TopoDS_Shape:
    left, right = np.array([edge.faces for edge in solid.edges], int).reshape(-1, 2).T
    inner = right != NONE
    count, shell_of = connected_components(
        coo_array((np.ones(inner.sum()), (left[inner], right[inner])), shape=(len(pieces),) * 2), directed=False
    )
    shells, unclosed = [TopoDS_Shell() for _ in range(count)], set(shell_of[left[~inner]])
    for index, shell in enumerate(shells):
        BUILDER.MakeShell(shell)
        shell.Closed(index not in unclosed)
    for index, faces in zip(shell_of, pieces, strict=True):
        for face in faces:
            BUILDER.Add(shells[index], face)
    corners, owners = solid.vertices[solid.triangles], shell_of[solid.face_of_triangle]
    closed = [index for index in range(count) if index not in unclosed]
    parts = [*_bodies(shells, closed, corners, owners), *(shells[index] for index in sorted(unclosed))]
    if len(parts) == 1:
        return parts[0]
    compound = TopoDS_Compound()
    BUILDER.MakeCompound(compound)
    for part in parts:
        BUILDER.Add(compound, part)
    return compound


def _bodies(shells: list[TopoDS_Shell], closed: list[int], corners: Floats, owners: Ints) -> list[TopoDS_Solid]:
    """A shell that faces inwards is a void of the least body around it. With none, as in a room, it is a body."""
    volumes = np.bincount(owners, np.linalg.det(corners - corners[0, 0]))
    bodies: dict[int, TopoDS_Solid] = {}
    for index in sorted(closed, key=lambda index: -abs(volumes[index])):
        host = None
        if volumes[index] < 0:
            windings = _windings(corners - corners[owners == index][0, 0], owners)
            host = next((other for other in reversed(bodies) if windings[other] > 0.5), None)
        if host is None:
            bodies[index] = TopoDS_Solid()
            BUILDER.MakeSolid(bodies[index])
            BUILDER.Add(bodies[index], shells[index] if volumes[index] > 0 else shells[index].Reversed())
        else:
            BUILDER.Add(bodies[host], shells[index])
    return list(bodies.values())


def _windings(corners: Floats, owners: Ints) -> Floats:
    """How often each shell winds around the origin: the sum of its triangles' solid angles, in spheres."""
    lengths = np.linalg.norm(corners, axis=2)
    products = (corners * np.roll(corners, 1, axis=1)).sum(axis=2) * np.roll(lengths, 2, axis=1)
    return np.bincount(owners, np.arctan2(np.linalg.det(corners), lengths.prod(axis=1) + products.sum(axis=1))) / (
        2 * np.pi
    )
