"""What OpenCASCADE finds in a STEP file."""

from pathlib import Path
from typing import NamedTuple

from OCP.BRepCheck import BRepCheck_Analyzer
from OCP.STEPControl import STEPControl_Reader
from OCP.TopAbs import TopAbs_FACE, TopAbs_SOLID
from OCP.TopoDS import TopoDS_Shape

from primitiva.formats.step.kernel import members, silence
from tests.solids.parts import kind_of, volume_of


class Found(NamedTuple):
    shape: TopoDS_Shape
    valid: bool
    bodies: int
    volume: float  # in cubic millimetres
    kinds: list[str]  # of the faces


def read_step(path: Path) -> Found:
    with silence():
        reader = STEPControl_Reader()
        reader.ReadFile(str(path))
        reader.TransferRoots()
    shape = reader.OneShape()
    kinds = [kind_of(face) for face in members(shape, TopAbs_FACE)]
    return Found(shape, BRepCheck_Analyzer(shape).IsValid(), len(members(shape, TopAbs_SOLID)), volume_of(shape), kinds)
