"""Where the model lies on the site."""

import math

import numpy as np

from ....detectors.arrays import Floats
from ....detectors.structure.frame import Frame
from .document import Document, Entity, label

_NEAR = 1000.0  # m; viewers draw this far from the origin in single precision


def georeference(document: Document, frame: Frame, crs: str | None) -> Floats:
    """Add the map conversion. Gives what it leaves to the site's placement: all of a local scan's shift."""
    local = crs is None and np.abs(frame.site).max() < _NEAR
    scale = frame.metre if crs else 1.0  # a map keeps its own unit
    east, north, height = (np.zeros(3) if local else frame.site * scale).tolist()
    name, text = _names(crs)
    target = document.new("IfcProjectedCRS", name, text, MapUnit=_unit(document, 1 / scale))
    document.new("IfcMapConversion", document.context, target, east, north, height, 1.0, 0.0, scale)
    return frame.site if local else np.zeros(3)


def _names(crs: str | None) -> tuple[str, str | None]:
    if crs is None:
        return "Unknown", "The scan's own coordinates, in metres"
    from ...las.systems import title_of

    title = title_of(crs)
    return label(title or crs), crs if title else None


def _unit(document: Document, metres: float) -> Entity:
    if math.isclose(metres, 1):
        return document.metre
    factor = document.new("IfcMeasureWithUnit", document.new("IfcLengthMeasure", metres), document.metre)
    length = document.new("IfcDimensionalExponents", 1, 0, 0, 0, 0, 0, 0)
    name = "foot" if math.isclose(metres, 0.3048) else f"{metres:.10g} m"
    return document.new("IfcConversionBasedUnit", length, "LENGTHUNIT", name, factor)
