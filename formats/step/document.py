"""The file itself: its unit, its names and its colours."""

import io
import math
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from OCP.gp import gp_Trsf, gp_Vec
from OCP.IFSelect import IFSelect_RetDone
from OCP.Interface import Interface_Static
from OCP.Message import Message, Message_Fail
from OCP.Quantity import Quantity_Color, Quantity_TOC_sRGB
from OCP.STEPCAFControl import STEPCAFControl_Controller, STEPCAFControl_Writer
from OCP.TCollection import TCollection_ExtendedString
from OCP.TDataStd import TDataStd_Name
from OCP.TDF import TDF_Label
from OCP.TDocStd import TDocStd_Document
from OCP.TopLoc import TopLoc_Location
from OCP.XCAFDoc import XCAFDoc_ColorSurf, XCAFDoc_DocumentTool

from ...errors import PrimitivaError
from ...files import replacing
from .bodies import Bodies

_UNITS = {10: "CM", 1000: "M", 25.4: "INCH", 304.8: "FT"}  # by their millimetres, in which any other is written
_COLOURS = {"free-form": (0.95, 0.55, 0.15), "faceted": (0.85, 0.2, 0.2), "inferred": (0.35, 0.55, 0.95)}


def write(bodies: Bodies, path: Path) -> None:
    unit = next((name for size, name in _UNITS.items() if math.isclose(size, bodies.space.scale)), "MM")
    settings = {
        "write.step.unit": unit,
        "write.step.schema": "AP214IS",
        "write.stepcaf.subshapes.name": "On",
        "write.surfacecurve.mode": "Off",  # curves in the surfaces' coordinates double the size; readers redo them
    }
    text = io.BytesIO()
    with silence(), _set(settings):
        writer = STEPCAFControl_Writer()
        if not writer.Transfer(_document(bodies, path.stem)) or writer.WriteStream(text) != IFSelect_RetDone:
            raise PrimitivaError(f"Cannot write {path}: OpenCASCADE could not translate the solid")
    with replacing(path) as scratch:
        scratch.write_bytes(text.getvalue())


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
    for face, mark in bodies.marks:
        label = _named(shapes.AddSubShape(part, face), mark)
        colours.SetColor(label, Quantity_Color(*_COLOURS[mark], Quantity_TOC_sRGB), XCAFDoc_ColorSurf)
    if bodies.space.origin.any():
        placement = gp_Trsf()
        placement.SetTranslation(gp_Vec(*bodies.space.origin * bodies.space.scale))
        _named(
            shapes.AddComponent(_named(shapes.NewShape(), f"{name} in place"), part, TopLoc_Location(placement)), name
        )
        shapes.UpdateAssemblies()
    return document


def _named(label: TDF_Label, name: str) -> TDF_Label:
    TDataStd_Name.Set_s(label, TCollection_ExtendedString(name, True))
    return label
