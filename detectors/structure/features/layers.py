"""What lies under and over each place: the ground or a floor, and a ceiling. From these follows what is indoors.

A sheet is a broad segment that is not steep. It is a base if it has no drop round it, or if it lies on a cover and has
room over it. It is a cover if a base was seen well below it.
"""

from typing import NamedTuple

import numpy as np

from ...arrays import Flags, Floats
from ..clusters import connected
from ..graph import Graph
from ..site import Site
from .plan import Plan, plan_of

_SHEET_AREA, _SHEET_BREADTH = 0.8, 0.5
_STEEPEST_BASE, _STEEPEST_SHEET, _UPRIGHT = np.radians([30, 65, 80])
_GRADE = 0.2  # a base may climb so steeply where it is hidden
_STEP = 0.15  # a height that makes no other level
_HEADROOM, _SLAB = 1.8, 0.9  # the least from a floor to its ceiling, and the most from there to the next floor
_MOSTLY = 0.65
_SEEN = 0.3  # the share of a sheet that must have another straight under or over it
_EAVES = 1.0  # how far a floor or a ceiling counts beyond what was seen of it
_HIDDEN = 3.0  # and an upper floor, over the ceiling below it
_COARSEST_INDOORS = 0.25  # spacing; in sparser scans the rim of a roof cannot be told from a ceiling
_TALLEST_OPEN_ROOM = 6.0
_GLIMPSE = np.array([7.0, 7.0, 3.0])  # a smaller scan without walls is taken for part of a room
_SLAB_AREA, _THICKEST_GROUND_SLAB = 10.0, 0.6  # more than a bed has, and less than a table


class Surroundings(NamedTuple):
    """By segment."""

    base: Flags
    cover: Flags
    bottom: Floats  # above the base
    top: Floats
    clearance: Floats  # from its top to the cover, or where there is none to the top of the tallest upright plane
    indoors: Floats  # a share of it


def surroundings(site: Site, graph: Graph, areas: Floats) -> Surroundings:
    segments = graph.segments
    broad = np.isin(segments.kinds, ("planar", "curved")) & (areas >= _SHEET_AREA)
    planar, breadths = segments.kinds == "planar", np.median(segments.sizes, axis=1)
    gentle = np.where(planar, segments.tilts < _STEEPEST_BASE, segments.tops - segments.bottoms < _GRADE * breadths)
    sheets = broad & (breadths >= _SHEET_BREADTH) & (gentle | planar & (segments.tilts < _STEEPEST_SHEET))
    gentle, walls = gentle & sheets, broad & planar & (segments.tilts > _UPRIGHT)
    plan, is_fine = plan_of(site, graph, broad, _EAVES), site.spacing <= _COARSEST_INDOORS
    bases = _lowest_bases(plan, graph, broad, gentle)
    if is_fine:
        bases = _tops_of_slabs(plan, bases, gentle & ~bases & (areas >= _SLAB_AREA))

    # From here on, by sample, and from the lowest storey upwards.
    floors = np.full(len(plan.cells), np.quantile(site.points[:, 2], 0.001))
    ceilings = np.full(len(plan.cells), segments.tops[walls].max() if walls.any() else np.inf)
    (sheltered, on_top), covers = np.zeros((2, len(plan.cells)), bool), np.zeros(len(segments), bool)
    storey = bases
    while storey.any():
        levels, distances = plan.nearest(storey, np.fmin)
        near = distances <= np.where(plan.heights > ceilings + _STEP, _HIDDEN, _EAVES)
        here = near & (plan.heights > levels - _STEP) | (not covers.any())
        floors[here] = levels[here]
        if not (over := _covers(plan, storey, sheets & ~bases & ~covers & is_fine)).any():
            break
        levels, distances = plan.nearest(over, np.fmax)
        ceilings[here] = levels[here]
        sheltered |= here & (distances <= _EAVES) & (plan.heights <= levels + _STEP)
        on_top |= (distances == 0) & (plan.heights > levels + _STEP)
        covers |= over
        storey = _upper_floors(plan, over, gentle & ~bases & ~covers, sheets)
        bases = bases | storey

    open_bases = bases & (plan.share(sheltered) < _SEEN)
    if is_fine and _is_one_interior(site, graph, areas, walls, open_bases, covers):
        sheltered |= ~on_top
    # The samples fall a little short of a segment's ends.
    below = plan.extreme(plan.heights, np.fmin) - segments.bottoms
    above = segments.tops - plan.extreme(plan.heights, np.fmax)
    bottom, top = (plan.extreme(plan.heights - floors, extreme) for extreme in (np.fmin, np.fmax))
    clearance = plan.extreme(ceilings - plan.heights, np.fmin) - above
    return Surroundings(bases, covers, bottom - below, top + above, clearance, plan.share(sheltered))


def _lowest_bases(plan: Plan, graph: Graph, broad: Flags, gentle: Flags) -> Flags:
    """Those on the terrain under all broad segments, and those that continue them up a hill."""
    segments, pairs = graph.segments, graph.adjacency
    bases = gentle & (plan.share(plan.over_terrain(broad, _GRADE) <= _STEP) >= _MOSTLY)
    if not bases.any():  # all is hillside
        bases = gentle & (segments.bottoms <= segments.bottoms[broad].min(initial=np.inf) + _STEP)
    offsets = np.einsum("ijk,ijk->ij", graph.contacts[:, None] - segments.centers[pairs], segments.axes[pairs, 2])
    meet = (np.abs(offsets) <= _STEP / 2 + graph.reach * _GRADE / 2) | (segments.kinds[pairs] == "curved")
    pieces = connected(pairs[(gentle[pairs] & meet).all(axis=1)], len(gentle))
    return np.isin(pieces, pieces[bases])


def _tops_of_slabs(plan: Plan, bases: Flags, others: Flags) -> Flags:
    """A model, unlike a scan, shows the underside of its lowest floor too."""
    rise = plan.above(bases, np.fmin)
    tops = others & (plan.share((rise > 0) & (rise <= _THICKEST_GROUND_SLAB)) >= 0.9)
    return tops | bases & (plan.share(plan.above(tops, np.fmin) < 0) < _MOSTLY)


def _covers(plan: Plan, floors: Flags, sheets: Flags) -> Flags:
    """The sheets that are high over the floors, and not mostly over another such sheet."""
    high = sheets & (plan.share(plan.above(floors, np.fmin) >= _HEADROOM) >= _SEEN)
    return high & (plan.share(plan.above(high, np.fmin) > _STEP) < _MOSTLY)


def _upper_floors(plan: Plan, covers: Flags, gentle: Flags, sheets: Flags) -> Flags:
    slab, room = plan.above(covers, np.fmax), -plan.above(sheets, np.fmax)
    floors = gentle & (plan.share((slab > 0) & (slab <= _SLAB) & (room >= _HEADROOM)) >= _SEEN)
    return floors & (plan.share(plan.over_terrain(floors, _GRADE) <= _STEP) >= _MOSTLY)


def _is_one_interior(site: Site, graph: Graph, areas: Floats, walls: Flags, open_bases: Flags, covers: Flags) -> bool:
    """Whether a scan that shows only part of a ceiling, or none, is indoors: it is low, and ends at its walls."""
    segments = graph.segments
    if not walls.any():
        return bool((np.ptp(site.points[graph.samples], axis=0) <= _GLIMPSE).all())
    if segments.tops[walls].max() - segments.bottoms[walls].min() > _TALLEST_OPEN_ROOM:
        return False
    if covers.any():
        return bool(areas[open_bases].sum() < areas[covers].sum() / 2)
    return bool(areas[walls & (graph.context > 0.9)].sum() >= _SEEN * areas[walls].sum())
