"""Reading the file back, as a reader rebuilds seams and tolerances and may refuse what was valid in memory."""

import io
import math

from OCP.BRepCheck import BRepCheck_Analyzer
from OCP.STEPControl import STEPControl_Reader
from OCP.TopAbs import TopAbs_FACE, TopAbs_SOLID

from .bodies import Bodies
from .document import face_number
from .kernel import is_flat, members, properties_of

_SAME_AREA = 0.1


def faulty_faces(text: bytes, bodies: Bodies) -> set[int]:
    """Which of the solid's faces are invalid in the file, or changed. All are, if the fault lies with none."""
    reader, every = STEPControl_Reader(), set(range(len(bodies.pieces)))
    reader.ReadStream("solid", io.BytesIO(text))
    if not reader.TransferRoots():
        return every
    shape, origins = reader.OneShape(), reader.WS().TransferReader()
    check = BRepCheck_Analyzer(shape)
    faulty, areas = set(), dict.fromkeys(every, 0.0)
    for face in members(shape, TopAbs_FACE):
        valid = check.IsValid(face)
        if valid and is_flat(face):  # it cannot be mistaken for its complement, and a look-up is slow
            continue
        if entity := origins.EntityFromShapeResult(face, 1):
            index = face_number(entity.Name().ToCString())
            areas[index] += properties_of(face).Mass()
            faulty |= set() if valid else {index}
    for index, pieces in enumerate(bodies.pieces):
        if len(pieces) == 1 and not is_flat(pieces[0]):
            same = math.isclose(areas[index], properties_of(pieces[0]).Mass(), rel_tol=_SAME_AREA)
            faulty |= set() if same else {index}
    whole = check.IsValid() and len(members(shape, TopAbs_SOLID)) == len(members(bodies.shape, TopAbs_SOLID))
    return faulty or (set() if whole else every)
