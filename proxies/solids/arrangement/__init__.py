"""The skin of a scan that shows only part of its subject, such as a building or a room.

The primitives cut space into convex cells, a minimum cut says which cells are inside, and the skin is their border.
"""

import numpy as np

from ....detectors.arrays import Floats
from ..skin import Skin
from .body import Body
from .border import border_skin
from .closure import has_ground, should_close, without_gaps, without_scraps
from .cut import Network, prices_of
from .facing import facing
from .interiors import interiors
from .rims import rims_of
from .scan import Scan
from .sheets import Sheet, sheets_of
from .sides import Sides
from .space import cut_space, main_axes

_MOST_SHEETS, _MOST_RIMS = 900, 200
_CURVED_DELAY = 4  # a curved primitive cuts when a plane this many times smaller does, as its facets make many cells
_MAIN_SHARE, _MAIN_GROWTH = 0.03, 4  # a plane with this share of the area may span a gap several times its width
_OPEN_DISCOUNT = 0.25  # on the price of what is not seen, which an open skin leaves out anyway
_LEAKY_LEAN = 0.15  # in a shell that is tighter than this, inner surfaces make cavities and no breaches


def arranged_skin(scan: Scan, closed: bool | None = None) -> Skin | None:
    """`closed` is None to decide from what the scan shows. A closed room's skin is that of the air in it."""
    if not (sheets := _sheets(scan)):
        return None
    axes = main_axes(sheets)
    space = cut_space(sheets, axes, scan)
    signs, is_known = facing(space, scan)
    sides = Sides.of(space, signs)
    if not sides.area:
        return None
    if closed is None:
        closed = should_close(scan, space, signs, is_known)
        if not (closed or is_known or has_ground(scan, space)):
            signs = -signs  # taken for the corner of a room
    if closed and sides.bulge < 0 and is_known:
        signs = -signs
    elif closed and sides.lean > _LEAKY_LEAN:
        inner = interiors(space, signs, scan)
        sheets = [sheet for sheet in sheets if not inner[sheet.primitive]] or sheets
    space = cut_space(sheets + _rims(scan, sheets, axes, closed), axes, scan)
    body = Body(Network(space, prices_of(space) * (1 if closed else _OPEN_DISCOUNT)), signs)
    facets = without_scraps(space, body.facets, signs) if closed else without_gaps(space, body.facets)
    return border_skin(body, facets, scan) if len(facets) else None


def _sheets(scan: Scan) -> list[Sheet]:
    """The largest first."""
    groups = [sheets_of(outline, index, scan.gap) for index, outline in enumerate(scan.outlines)]
    groups.sort(key=lambda own: -sum(sheet.area for sheet in own) / (_CURVED_DELAY if len(own) > 1 else 1))
    sheets = [sheet for own in groups for sheet in own][:_MOST_SHEETS]
    whole = sum(sheet.area for sheet in sheets)
    for sheet in sheets:
        if sheet.area > _MAIN_SHARE * whole and not sheet.sag:
            sheet.footprint = sheet.footprint + _MAIN_GROWTH * (sheet.footprint - sheet.footprint.mean(axis=0))
    return sheets


def _rims(scan: Scan, sheets: list[Sheet], axes: Floats, closed: bool) -> list[Sheet]:
    """A hidden face is likely to be parallel to a neighbour of the face that it meets, or else to a main axis."""
    planes = [sheet for sheet in sheets if not sheet.sag]
    rims: list[Sheet] = []
    for primitive in dict.fromkeys(sheet.primitive for sheet in sheets):
        directions = np.array([*(one.normal for one in planes if scan.touching[primitive, one.primitive]), *axes])
        rims += rims_of(scan.outlines[primitive], directions, scan.gap, aligned=closed)
    return rims[:_MOST_RIMS]
