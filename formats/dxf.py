"""DXF drawings of cross-sections."""

import math
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import ezdxf
import numpy as np
from ezdxf import units as dxf_units
from ezdxf import zoom
from ezdxf.document import Drawing
from ezdxf.entities import DXFGraphic
from ezdxf.layouts import Modelspace

from ..detectors.arrays import Floats
from ..files import replacing
from ..proxies.solids.sections.section import EllipticArc, Piece, Section
from ..proxies.solids.sketches import Arc, Line

_UNITS = {0.001: dxf_units.MM, 0.01: dxf_units.CM, 1.0: dxf_units.M, 0.0254: dxf_units.IN, 0.3048: dxf_units.FT}
_GAP = 0.2  # of a view's width, before the next


@contextmanager
def written(path: Path, metres: float | None) -> Iterator[Drawing]:
    """Yield an empty drawing whose unit has so many metres, and save it with no date, so that its bytes repeat."""
    before, ezdxf.options.write_fixed_meta_data_for_testing = ezdxf.options.write_fixed_meta_data_for_testing, True
    try:
        drawing = ezdxf.new(units=next((code for size, code in _UNITS.items() if math.isclose(size, metres or 0)), 0))
        yield drawing
        with replacing(path) as scratch:
            drawing.saveas(scratch)
    finally:
        ezdxf.options.write_fixed_meta_data_for_testing = before


def write_sections(sections: Sequence[Section], path: Path) -> None:
    """Each section has a layer. Parallel ones lie over each other, and those of another direction to their right."""
    with written(path, sections[0].units) as drawing:
        _draw(drawing, sections)


def _draw(drawing: Drawing, sections: Sequence[Section]) -> None:
    space, corners = drawing.modelspace(), []
    for number, (section, (x, y)) in enumerate(zip(sections, _shifts(sections), strict=True), 1):
        layer = drawing.layers.add(f"SECTION_{number}", color=(number + 5) % 7 + 1)
        layer.description = section.name
        for piece in (piece for loop in section.loops for piece in loop):
            _add(space, piece).translate(x, y, 0).dxf.layer = layer.dxf.name
        corners += list(section.bounds + np.array([x, y]))
    low, high = np.min(corners, axis=0), np.max(corners, axis=0)
    space.reset_extents((*low, 0), (*high, 0))
    zoom.center(space, (low + high) / 2, (high - low) * (1 + _GAP))


def _shifts(sections: Sequence[Section]) -> Iterator[Floats]:
    views: dict[bytes, list[Floats]] = {}
    for section in sections:
        views.setdefault(section.axes.tobytes(), []).append(section.bounds)
    shifts, place = {}, None
    for key, bounds in views.items():
        low, high = np.min(bounds, axis=(0, 1)), np.max(bounds, axis=(0, 1))
        place = low if place is None else place
        shifts[key] = place - low
        place = place + np.array([(high - low)[0] * (1 + _GAP), 0])
    return (shifts[section.axes.tobytes()] for section in sections)


def _add(space: Modelspace, piece: Piece) -> DXFGraphic:
    """The arcs of DXF always run anticlockwise."""
    if isinstance(piece, Line):
        return space.add_line(piece.start, piece.end)
    if isinstance(piece, Arc):
        if piece.is_circle:
            return space.add_circle(piece.center, piece.radius)
        ends = math.degrees(piece.start_angle), math.degrees(piece.start_angle + piece.sweep)
        return space.add_arc(piece.center, piece.radius, min(ends) % 360, max(ends) % 360)
    if isinstance(piece, EllipticArc):
        return space.add_ellipse(piece.center, piece.major, piece.ratio, *piece.angles)
    if piece.smooth:
        return space.add_cad_spline_control_frame(piece.through.tolist())
    closed = piece.start == piece.end
    return space.add_lwpolyline(piece.through[: -1 if closed else None].tolist(), "xy", close=closed)
