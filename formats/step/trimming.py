"""One analytic face within its borders, and whether it came out right."""

import numpy as np
from OCP.BRep import BRep_Tool
from OCP.BRepCheck import BRepCheck_Analyzer
from OCP.BRepLib import BRepLib
from OCP.Geom import Geom_Surface
from OCP.ShapeBuild import ShapeBuild_ReShape
from OCP.ShapeFix import ShapeFix_Face, ShapeFix_ShapeTolerance
from OCP.TopAbs import TopAbs_EDGE
from OCP.TopoDS import TopoDS, TopoDS_Shape

from ...detectors.arrays import Floats
from ...proxies.solids.measures import area_vectors
from ...proxies.solids.solid import Face
from .borders import Borders
from .kernel import FAILURES, face_on, members, properties_of
from .space import PRECISION

_AREA_RATIO = 1.5  # at most, between a face and its facets
_SHIFT = 0.2  # of its size: at most, between their centres
_SLIVER = 0.01  # radians


def trimmed(face: Face, surface: Geom_Surface, borders: Borders, changes: ShapeBuild_ReShape) -> TopoDS_Shape:
    """OpenCASCADE adds the seams, the poles and the edges' curves in the surface's coordinates. Null if it fails."""
    try:
        bare = face_on(surface, [borders.wire(loop, face.reversed) for loop in face.loops])
        fixer = ShapeFix_Face(bare)
        fixer.SetContext(changes)
        fixer.Perform()
    except FAILURES:
        return TopoDS_Shape()
    return bare.Reversed() if face.reversed else bare


def settled(face: TopoDS_Shape, changes: ShapeBuild_ReShape, tolerance: float) -> TopoDS_Shape:
    """With the edges that its neighbours' seams split, and tolerances that cover its gaps."""
    if not (face := changes.Apply(face)).IsNull():
        BRepLib.SameParameter_s(face, PRECISION, True)
        ShapeFix_ShapeTolerance().LimitTolerance(face, tolerance)
    return face


def is_sound(face: TopoDS_Shape, corners: Floats) -> bool:
    """Valid, and where its facets are: the loops on a closed surface also bound the rest of it."""
    if face.IsNull() or not BRepCheck_Analyzer(face).IsValid():
        return False
    properties, areas = properties_of(face), np.linalg.norm(area_vectors(corners), axis=1)
    if not areas.sum() / _AREA_RATIO < properties.Mass() < areas.sum() * _AREA_RATIO:
        return False
    shift = areas @ corners.mean(axis=1) / areas.sum() - properties.CentreOfMass().Coord()
    return bool(np.linalg.norm(shift) < _SHIFT * np.ptp(corners, axis=(0, 1)).max())


def has_sliver(face: TopoDS_Shape) -> bool:
    """A seam that just misses the start of a ring cuts a piece off it, which readers take for a whole circle."""
    spans = (BRep_Tool.Range_s(TopoDS.Edge(edge)) for edge in members(face, TopAbs_EDGE))
    return any(last - first < _SLIVER for first, last in spans)
