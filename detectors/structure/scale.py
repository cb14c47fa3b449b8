"""How long a metre is, in a scan that does not say: from the height of its rooms and of their furniture."""

import numpy as np

from ...options import METRES
from ..arrays import Floats, Ints
from .planes import Planes

_ODDS = {"m": 0.0, "mm": -1.0, "cm": -1.5, "ft": -2.0, "in": -2.5}  # log odds of each unit
_NO_UNIT = -4.5  # as from photogrammetry
_STATED = 1.5
_ROOM, _TOP = 2.7, 0.6  # the usual heights of a ceiling, and of a seat or a table
_HIGH_ROOM = 3.6
_LOWEST_CUT = 1.0  # at which a scan in metres is cut for a plan
_LEVEL = 5.0  # degrees


def metre_of(points: Floats, labels: Ints, planes: Planes, up: Floats, stated: float | None) -> tuple[float, bool]:
    """A metre in the input's units, and whether that is evident. `stated` is what its file says."""
    level, plumb, heights = planes.across(up, _LEVEL), planes.along(up, _LEVEL), planes.centers @ up
    if not level.any() or planes.areas[plumb].sum() < 0.1 * planes.areas.sum():
        return stated or 1.0, stated is not None
    wide = level & (planes.areas > 0.3 * planes.areas[level].max())
    floor = heights[wide].min()
    walls = planes.indices[plumb & (planes.areas > 0.2 * planes.areas[plumb].max())][:32]
    spans = [np.quantile(own, [0.01, 0.99]) - floor for wall in walls if len(own := points[labels == wall] @ up)]
    tall = np.array([high for low, high in spans if abs(low) < 0.25 * high])  # those that stand on this floor
    if not len(tall):
        return stated or 1.0, stated is not None
    covers = planes.indices[planes.across(up, 60) & (planes.areas > 0.1 * planes.areas[level].max())]
    height = _headroom(points[np.isin(labels, covers)], up, floor, float(np.median(tall)))
    odds = {1 / METRES[unit]: odd for unit, odd in _ODDS.items()} if stated is None else {stated: _STATED}
    if stated is None and not 0 < height * METRES["ft"] < _HIGH_ROOM:  # it may as well be a hall in metres
        del odds[1 / METRES["ft"]]
    if is_whole := bool(height):
        odds.setdefault(height / _ROOM, _NO_UNIT)
    else:  # the walls may be cut off, or those of a street
        height = float(tall.max())
        if height < _LOWEST_CUT and np.count_nonzero(tall > 0.95 * height) >= 4:  # a room without its ceiling
            is_whole, odds[height / _ROOM] = True, _NO_UNIT
    tops = heights[level & (heights - floor > 0.02 * height) & (heights - floor < 0.45 * height)] - floor
    top = float(np.median(tops)) if is_whole and len(tops) > 2 else None
    metre = max(odds, key=lambda metre: odds[metre] + _likelihood(height / metre, top and top / metre))
    return metre, metre == stated or (metre == 1 and is_whole)


def _likelihood(height: float, top: float | None) -> float:
    """Of a room and its furniture, in metres. Halls are high, but no room is low."""
    taller = np.log(height / _ROOM)
    room = -((taller / 0.14) ** 2) / 2 if taller < 0 else -1.3 * taller
    return float(room - (min((np.log(top / _TOP) / 0.35) ** 2 / 2, 2) if top else 0))


def _headroom(level: Floats, up: Floats, floor: float, walls: float) -> float:
    """The usual height over the floor, from the points of floors, ceilings and roofs; 0 if it is open to the sky."""
    heights = level @ up - floor
    cells = np.floor((level - np.outer(heights, up)) / (0.15 * walls)) @ [1, 1 << 16, 1 << 32]
    floored = np.unique(cells[heights < 0.05 * walls])
    is_high = heights > 0.3 * walls
    over = is_high & np.isin(cells, floored)
    order = np.argsort(heights[over])
    lowest = heights[over][order][np.unique(cells[over][order], return_index=True)[1]]
    return float(np.quantile(lowest, 0.6)) if len(lowest) > 0.4 * len(np.union1d(floored, cells[is_high])) else 0.0
