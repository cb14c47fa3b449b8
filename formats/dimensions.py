"""A table of dimensions as CSV."""

import csv
import io
import math
from collections.abc import Iterable
from pathlib import Path

from ..detectors.inspection.table import ANGLE, LENGTH, NUMBER, Row
from ..files import replacing
from ..options import METRES

_COLUMNS = ("feature", "kind", "id", "dimension", "reference", "value", "standard_error", "unit", "status")


def write_dimensions(rows: Iterable[Row], metres: float | None, path: Path, unit: str | None = None) -> None:
    """`metres` is the rows' unit of length. They are written in `unit`, or else in their own if it has a name."""
    if metres and not unit:
        unit = next((name for name, size in METRES.items() if math.isclose(size, metres, rel_tol=1e-7)), "m")
    length = (metres / METRES[unit], unit) if metres and unit else (1.0, "unstated")
    units = {LENGTH: length, ANGLE: (math.degrees(1), "deg"), NUMBER: (1, "")}
    table = io.StringIO()
    writer = csv.writer(table)
    writer.writerow(_COLUMNS)
    for row in rows:
        factor, name = units[row.quantity]
        error = "" if row.standard_error is None else f"{row.standard_error * factor:.3g}"
        subject = _as_text(row.feature), _as_text(row.kind), row.id, row.dimension, _as_text(row.reference)
        writer.writerow([*subject, f"{row.value * factor + 0:.12g}", error, name, row.status])
    text = table.getvalue()
    with replacing(path) as scratch:
        # Excel reads other letters only after a byte order mark, which many programs take for part of the header.
        scratch.write_bytes(text.encode("ascii" if text.isascii() else "utf-8-sig"))


def _as_text(name: str) -> str:
    """A spreadsheet would take "=A1" for a formula, "007" for a number and "1-2" for a date."""
    return f"'{name}" if name and not name[0].isalpha() else name
