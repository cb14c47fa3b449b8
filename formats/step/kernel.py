"""Small uses of OpenCASCADE that all modules share."""

from collections.abc import Iterator
from contextlib import contextmanager

from OCP import Standard, StdFail, gp
from OCP.BRep import BRep_Builder
from OCP.BRepAdaptor import BRepAdaptor_Surface
from OCP.BRepGProp import BRepGProp
from OCP.collections import IndexedMap_TopoDS_Shape_TopTools_ShapeMapHasher as ShapeMap
from OCP.Geom import Geom_Surface
from OCP.GeomAbs import GeomAbs_Plane
from OCP.GProp import GProp_GProps
from OCP.Message import Message, Message_Fail
from OCP.TopAbs import TopAbs_ShapeEnum
from OCP.TopExp import TopExp
from OCP.TopoDS import TopoDS, TopoDS_Face, TopoDS_Shape, TopoDS_Wire

from .space import PRECISION

BUILDER = BRep_Builder()
# In Python, its exceptions have no common base.
FAILURES = tuple(
    value
    for module in (Standard, StdFail, gp)
    for value in vars(module).values()
    if isinstance(value, type) and issubclass(value, Exception)
)


def face_on(surface: Geom_Surface, wires: list[TopoDS_Wire]) -> TopoDS_Face:
    face = TopoDS_Face()
    BUILDER.MakeFace(face, surface, PRECISION)
    for wire in wires:
        BUILDER.Add(face, wire)
    return face


def members(shape: TopoDS_Shape, kind: TopAbs_ShapeEnum) -> list[TopoDS_Shape]:
    found = ShapeMap()
    TopExp.MapShapes_s(shape, kind, found)
    return [found.FindKey(index + 1) for index in range(found.Extent())]


def is_flat(face: TopoDS_Shape) -> bool:
    return bool(BRepAdaptor_Surface(TopoDS.Face(face), False).GetType() == GeomAbs_Plane)


def properties_of(face: TopoDS_Shape) -> GProp_GProps:
    """Its mass is the area."""
    properties = GProp_GProps()
    BRepGProp.SurfaceProperties_s(face, properties)
    return properties


@contextmanager
def silence() -> Iterator[None]:
    """OpenCASCADE would print its statistics on the terminal."""
    levels = [(printer, printer.GetTraceLevel()) for printer in Message.DefaultMessenger_s().Printers()]
    for printer, _ in levels:
        printer.SetTraceLevel(Message_Fail)
    try:
        yield
    finally:
        for printer, level in levels:
            printer.SetTraceLevel(level)
