"""Trimmed faces. One that OpenCASCADE refuses is tried in other frames, and at last replaced by its facets."""

from collections.abc import Iterator

import numpy as np
from OCP.BRepCheck import BRepCheck_Analyzer
from OCP.BRepGProp import BRepGProp
from OCP.BRepLib import BRepLib
from OCP.Geom import Geom_Plane, Geom_Surface
from OCP.gp import gp_Dir, gp_Pnt
from OCP.GProp import GProp_GProps
from OCP.ShapeBuild import ShapeBuild_ReShape
from OCP.ShapeFix import ShapeFix_Face, ShapeFix_ShapeTolerance
from OCP.TopoDS import TopoDS_Face, TopoDS_Shape, TopoDS_Wire

from ...detectors.arrays import Floats, Ints
from ...proxies.solids.solid import Face, Solid
from .borders import BUILDER, Borders
from .space import PRECISION, Space
from .surfaces import surfaces_for

_AREA_RATIO = 1.5  # at most, between a face and its facets
_SHIFT = 0.2  # of its size: at most, between their centres


def make_faces(solid: Solid, space: Space) -> tuple[list[list[TopoDS_Shape]], set[int]]:
    """The pieces of each face, and which faces are in facets."""
    owners = solid.face_of[solid.polygon_of]
    triangles = np.split(solid.triangles[np.argsort(owners)], np.bincount(owners, minlength=len(solid.faces)).cumsum())
    trials = {
        index: _trials(solid, face, triangles[index], space)
        for index, face in enumerate(solid.faces)
        if face.kind != "free_form"
    }
    surfaces = {index: next(trial, None) for index, trial in trials.items()}
    points = space.local(solid.vertices)
    while True:  # a seam splits edges that other faces share, so each round starts afresh
        faceted = {index for index in range(len(solid.faces)) if surfaces.get(index) is None}
        borders, changes = Borders(solid, space, faceted), ShapeBuild_ReShape()
        trimmed = {
            index: _trimmed(solid.faces[index], surface, borders, changes)
            for index, surface in surfaces.items()
            if surface is not None
        }
        trimmed = {index: _settled(face, changes, solid.tolerance * space.scale) for index, face in trimmed.items()}
        refused = [index for index, face in trimmed.items() if not _is_sound(face, points[triangles[index]])]
        if not refused:
            break
        surfaces |= {index: next(trials[index], None) for index in refused}
    pieces = {index: [face] for index, face in trimmed.items()}
    pieces |= {index: [changes.Apply(face) for face in _facets(points, triangles[index], borders)] for index in faceted}
    return [pieces[index] for index in range(len(solid.faces))], faceted


def _trials(solid: Solid, face: Face, triangles: Ints, space: Space) -> Iterator[Geom_Surface]:
    edges = [solid.edges[index] for loop in face.loops for index, _ in loop]
    return surfaces_for(face, edges, solid.vertices[triangles].mean(axis=1), space)


def _face(surface: Geom_Surface, wires: list[TopoDS_Wire]) -> TopoDS_Face:
    face = TopoDS_Face()
    BUILDER.MakeFace(face, surface, PRECISION)
    for wire in wires:
        BUILDER.Add(face, wire)
    return face


def _trimmed(face: Face, surface: Geom_Surface, borders: Borders, changes: ShapeBuild_ReShape) -> TopoDS_Shape:
    """OpenCASCADE adds the seams, the poles and each edge's curve in the surface's own coordinates."""
    loops = (
        [[(edge, not forwards) for edge, forwards in loop[::-1]] for loop in face.loops]
        if face.reversed
        else face.loops
    )
    bare = _face(surface, [borders.wire(loop) for loop in loops])
    fixer = ShapeFix_Face(bare)
    fixer.SetContext(changes)
    fixer.Perform()
    return bare.Reversed() if face.reversed else bare


def _settled(face: TopoDS_Shape, changes: ShapeBuild_ReShape, tolerance: float) -> TopoDS_Shape:
    face = changes.Apply(face)
    BRepLib.SameParameter_s(face, PRECISION, True)
    ShapeFix_ShapeTolerance().LimitTolerance(face, tolerance)
    return face


def _is_sound(face: TopoDS_Shape, corners: Floats) -> bool:
    """Valid, and where its facets are: the loops on a closed surface also bound the rest of it."""
    if face.IsNull() or not BRepCheck_Analyzer(face).IsValid():
        return False
    properties = GProp_GProps()
    BRepGProp.SurfaceProperties_s(face, properties)
    areas = np.linalg.norm(_normals(corners), axis=1) / 2
    shift = areas @ corners.mean(axis=1) / areas.sum() - properties.CentreOfMass().Coord()
    in_place = np.linalg.norm(shift) < _SHIFT * np.ptp(corners, axis=(0, 1)).max()
    return bool(in_place and 1 / _AREA_RATIO < properties.Mass() / areas.sum() < _AREA_RATIO)


def _normals(corners: Floats) -> Floats:
    return np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])


def _facets(points: Floats, triangles: Ints, borders: Borders) -> Iterator[TopoDS_Face]:
    for triangle, normal in zip(triangles.tolist(), _normals(points[triangles]).tolist(), strict=True):
        yield _face(Geom_Plane(gp_Pnt(*points[triangle[0]]), gp_Dir(*normal)), [borders.polygon(triangle)])
