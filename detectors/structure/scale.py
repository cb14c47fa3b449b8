"""How long a metre is, in a scan that does not say: from the height of its rooms and of their furniture."""

import numpy as np

from ...options import METRES
from ..arrays import Floats, Ints
from .planes import Planes

_ODDS = {"m": 0.0, "mm": -1.0, "cm": -1.5, "ft": -2.0, "in": -2.5}  # log odds of each unit
_NO_UNIT = -4.5  # as from photogrammetry
_STATED = 1.5
_ROOM, _TOP = 2.7, 0.6  # the usual heights of a ceiling, and of a seat or a table
_LEVEL = 5.0  # degrees


def metre_of(points: Floats, labels: Ints, planes: Planes, up: Floats, stated: float | None) -> tuple[float, bool]:
    """A metre in the input's units, and whether that is evident. `stated` is what its file says."""
    height, top = _heights(points, labels, planes, up)
    if not height:
        return stated or 1.0, stated is not None
    odds = {1 / METRES[unit]: odd for unit, odd in _ODDS.items()} if stated is None else {stated: _STATED}
    odds.setdefault(height / _ROOM, _NO_UNIT)

    def likelihood(metre: float) -> float:
        taller = np.log(height / metre / _ROOM)
        room = -((taller / 0.14) ** 2) / 2 if taller < 0 else -2.2 * taller  # halls are high, but no room is low
        return float(odds[metre] + room - (min((np.log(top / metre / _TOP) / 0.35) ** 2 / 2, 4) if top else 0))

    metre = max(odds, key=likelihood)
    return metre, metre == (stated or 1.0)


def _heights(points: Floats, labels: Ints, planes: Planes, up: Floats) -> tuple[float, float]:
    """Above the lowest floor: of the ceiling, and of a typical top of furniture. Each is 0 if there is none."""
    level, plumb, heights = planes.across(up, _LEVEL), planes.along(up, _LEVEL), planes.centers @ up
    if not level.any() or planes.areas[plumb].sum() < 0.2 * planes.areas.sum():  # not a room
        return 0.0, 0.0
    wide = level & (planes.areas > 0.3 * planes.areas[level].max())
    floor = heights[wide].min()
    walls = planes.indices[plumb & (planes.areas > 0.2 * planes.areas[plumb].max())]
    spans = [np.quantile(own, [0.01, 0.99]) for wall in walls[:32] if len(own := points[labels == wall] @ up)]
    tall = [high - floor for low, high in spans if low - floor < 0.25 * (high - floor)]  # they stand on this floor
    if len(tall) < 3:
        return 0.0, 0.0
    height = float(np.median(tall))
    above = heights[wide & (heights - floor > 0.1 * height)] - floor
    if len(above) and (ceilings := above[above > 0.8 * min(height, np.diff([0, *np.sort(above)]).max())]).size:
        height = float(ceilings.min())
    elif np.count_nonzero(np.abs(np.divide(tall, height) - 1) < 0.05) < 3:  # the scan ends below the walls' tops
        return 0.0, 0.0
    tops = level & (heights - floor > 0.02 * height) & (heights - floor < 0.45 * height)
    return height, float(np.median(heights[tops]) - floor) if np.count_nonzero(tops) > 2 else 0.0
