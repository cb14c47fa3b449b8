"""The file itself: its unit, its names and its colours."""

import io
import math
from collections.abc import Iterator
from contextlib import contextmanager

from OCP.APIHeaderSection import APIHeaderSection_MakeHeader
from OCP.Interface import Interface_Static
from OCP.Quantity import Quantity_Color, Quantity_TOC_sRGB
from OCP.STEPCAFControl import STEPCAFControl_Controller, STEPCAFControl_Writer
from OCP.TCollection import TCollection_ExtendedString, TCollection_HAsciiString
from OCP.TDataStd import TDataStd_Name
from OCP.TDF import TDF_Label
from OCP.TDocStd import TDocStd_Document
from OCP.XCAFDoc import XCAFDoc_ColorSurf, XCAFDoc_DocumentTool

from .bodies import Bodies
from .space import Space

_UNITS = {10: "CM", 1000: "M", 25.4: "INCH", 304.8: "FT"}  # by their millimetres, in which any other is written
_COLOURS = {"free-form": (0.95, 0.55, 0.15), "faceted": (0.85, 0.2, 0.2), "inferred": (0.35, 0.55, 0.95)}
_TIME = "1970-01-01T00:00:00"  # the header must have one, and the same solid must give the same bytes


def translated(bodies: Bodies, space: Space, name: str) -> bytes:
    """Empty if OpenCASCADE fails."""
    settings = {
        "write.step.unit": next((unit for size, unit in _UNITS.items() if math.isclose(size, space.scale)), "MM"),
        "write.step.schema": "AP214IS",
        "write.precision.mode": "User",
        "write.precision.val": str(space.finest),  # the widest gap here would let readers merge short edges
        "write.stepcaf.subshapes.name": "On",
        "write.surfacecurve.mode": "Off",  # curves in the surfaces' coordinates double the size; readers redo them
    }
    text = io.BytesIO()
    with _set(settings):
        writer = STEPCAFControl_Writer()
        if writer.Transfer(_document(bodies, name)):
            header = APIHeaderSection_MakeHeader(writer.ChangeWriter().Model())
            header.SetTimeStamp(TCollection_HAsciiString(_TIME))
            header.SetOriginatingSystem(TCollection_HAsciiString("Primitiva"))
            writer.WriteStream(text)
    return text.getvalue()


def face_number(name: str) -> int:
    """The index into the solid's faces, with which the name of a face in the file ends."""
    return int(name.rsplit(maxsplit=1)[-1])


@contextmanager
def _set(settings: dict[str, str]) -> Iterator[None]:
    """The settings are global, and other code in the process may rely on them."""
    STEPCAFControl_Controller.Init_s()
    before = {name: Interface_Static.CVal_s(name) for name in settings}
    for name, value in settings.items():
        Interface_Static.SetCVal_s(name, value)
    try:
        yield
    finally:
        for name, value in before.items():
            Interface_Static.SetCVal_s(name, value)


def _document(bodies: Bodies, name: str) -> TDocStd_Document:
    document = TDocStd_Document(TCollection_ExtendedString("XCAF"))
    XCAFDoc_DocumentTool.SetLengthUnit_s(document, 0.001)
    shapes, colours = (
        XCAFDoc_DocumentTool.ShapeTool_s(document.Main()),
        XCAFDoc_DocumentTool.ColorTool_s(document.Main()),
    )
    part = _named(shapes.AddShape(bodies.shape, False), name)
    for index, (pieces, title) in enumerate(zip(bodies.pieces, bodies.titles, strict=True)):
        for piece in pieces:
            label = _named(shapes.AddSubShape(part, piece), f"{title} {index}")
            if colour := _COLOURS.get(title.split()[0]):
                colours.SetColor(label, Quantity_Color(*colour, Quantity_TOC_sRGB), XCAFDoc_ColorSurf)
    return document


def _named(label: TDF_Label, name: str) -> TDF_Label:
    TDataStd_Name.Set_s(label, TCollection_ExtendedString(name, True))
    return label
