"""Which side of each primitive the air is on."""

from typing import NamedTuple

import numpy as np
from scipy.sparse import coo_array, diags_array
from scipy.sparse.linalg import splu

from ....detectors.arrays import Flags, Floats
from .cut import Network, prices_of
from .partition import BEYOND
from .scan import Scan
from .sides import FLATTEST, Sides
from .space import Space

_SURE = 0.5  # the mean vote of its points from which a primitive's side is believed
_WEIGHT_FROM_AFAR = 0.02
_LAYERS = 0.98  # a cosine. Layers may be the sides of a plate, or a wall and its window
_LOOSE, _MOST_WALLS = 0.3, 0.1  # an open share, and a share of the area
_LEAST_OBJECT, _TIGHT = 0.02, 0.4  # a share of the area, and a lean
_TRIALS = 12
_THINNEST = 0.05  # of a facet's width: the least depth that a cell is taken to have


class Facing(NamedTuple):
    signs: Floats  # for each primitive, 1 if the air is where its distance grows, else -1
    is_known: bool  # if not, they face out of what they enclose, be that material or a room


def facing(space: Space, scan: Scan) -> Facing:
    """From normals or a viewpoint as far as those say, and otherwise from how the primitives lie to each other."""
    areas, sure = abs(space.shown).sum(axis=0), np.abs(scan.votes) > _SURE
    normals = np.array([outline.axes[2] * (outline.primitive.kind == "plane") for outline in scan.outlines])
    meet = scan.touching & (np.abs(normals @ normals.T) < _LAYERS)
    agreements = _agreements(space) * np.where(meet, 1, _WEIGHT_FROM_AFAR)
    if areas[sure].sum() > areas.sum() / 2:
        return Facing(_joined(agreements, np.where(sure, np.sign(scan.votes), 1), sure)[0], is_known=True)
    if (signs := _as_relief(space, scan, areas)) is not None:
        return Facing(signs, is_known=False)
    signs, groups = _joined(agreements, np.ones(len(areas)), np.zeros(len(areas), bool))
    search = _Search(space, signs)
    search.try_plain_forms()
    search.try_turning(np.array(groups), areas)
    search.try_turning(np.array(groups), areas - 2 * search.used)
    search.try_turning(np.eye(len(areas), dtype=bool), areas * ~normals.any(axis=1) * -search.signs)  # hollow ones
    return Facing(_objects_bulging(space, scan, search.signs, areas), is_known=False)


def _as_relief(space: Space, scan: Scan, areas: Floats) -> Floats | None:
    """A scan from the air has loose roofs and next to no walls. All face up: away from the ground, which is largest."""
    ground = space.sheets[0]
    rises = space.normals @ ground.normal @ space.shown
    if scan.open_share < _LOOSE or areas[np.abs(rises) < _SURE * areas].sum() > _MOST_WALLS * areas.sum():
        return None
    return np.where(rises < 0, -1.0, 1.0) * np.copysign(1, space.seen @ (space.centers - ground.point) @ ground.normal)


def _objects_bulging(space: Space, scan: Scan, signs: Floats, areas: Floats) -> Floats:
    """Half-seen objects side by side are cheapest if one's front is the next one's back. But each bulges by itself."""
    islands = scan.islands[scan.islands @ areas > _LEAST_OBJECT * areas.sum()]
    parts = [Sides.of(space, signs * island) for island in islands]
    if any(part.lean < _TIGHT and part.area > areas.sum() / 2 for part in parts):
        return signs  # the others may be in it
    hollow = np.array([part.bulge < -FLATTEST for part in parts], bool)
    return np.where(islands[hollow].any(axis=0), -signs, signs)


def _agreements(space: Space) -> Floats:
    """How much more heat would flow between two primitives' like sides than between their unlike sides.

    It flows from cell to cell through whatever part of a facet is not seen, and so stays in the air or in the material.
    """
    depths = space.depths + _THINNEST * np.sqrt(space.areas.clip(1e-18 * space.areas.max()))
    across, to_sides = space.by_cell(), space.by_cell(1 / depths)
    through = (space.areas - 0.999 * space.seen) / depths.sum(axis=0)
    laplacian = across @ diags_array(through) @ across.T + diags_array(abs(to_sides) @ space.seen)
    inner = np.arange(space.cell_count) != BEYOND
    sources = (to_sides @ space.shown)[inner]
    return sources.T @ splu(laplacian.tocsr()[inner][:, inner].tocsc()).solve(sources.toarray())


def _joined(agreements: Floats, signs: Floats, fixed: Flags) -> tuple[Floats, list[Flags]]:
    """Keep joining the two groups that agree or disagree most, turning one over if need be. Also gives each group."""
    count = len(signs)
    signs, group_of, groups = signs.copy(), np.where(fixed, 0, 1 + np.arange(count)), list(np.eye(count, dtype=bool))
    members = coo_array((signs, (group_of, np.arange(count)))).tocsr()
    between = members @ (members @ agreements).T
    between += between.T.copy()
    np.fill_diagonal(between, 0)
    while between.any():
        kept, gone = sorted(divmod(int(np.abs(between).argmax()), len(between)))
        turn = np.sign(between[kept, gone])
        signs[group_of == gone] *= turn
        group_of[group_of == gone] = kept
        groups.append(group_of == kept)
        between[:, kept] = between[kept] = between[kept] + turn * between[gone]
        between[gone] = between[:, gone] = between[kept, kept] = 0
    return signs, groups


class _Search:
    """Heat leaks through gaps, and misleads. So other signs are tried, and those with the cheapest cut are kept."""

    def __init__(self, space: Space, signs: Floats) -> None:
        self._space, self._network = space, Network(space, prices_of(space))
        self.signs, (self._inside, self._cost) = signs, self._network.cut(signs)

    @property
    def used(self) -> Floats:
        """The area of each primitive that the best cut follows."""
        return self._inside @ self._space.by_cell() @ self._space.shown * self.signs

    def try_plain_forms(self) -> None:
        """All turned over, all facing away from their middle, and all facing one way, as ground and roofs do."""
        space = self._space
        offsets = space.centers - np.average(space.centers, axis=0, weights=space.seen)
        self._try(-self.signs)
        for directions in (offsets, space.sheets[0].normal, -space.sheets[0].normal):
            cosines = (space.normals * directions).sum(axis=1) / np.linalg.norm(directions, axis=-1)
            agreeing = np.nan_to_num(cosines) @ space.shown
            self._try(np.where(np.abs(agreeing) > _SURE * abs(space.shown).sum(axis=0), np.sign(agreeing), self.signs))

    def try_turning(self, groups: Flags, promises: Floats) -> None:
        """The groups of primitives that promise most."""
        totals = groups @ promises
        for group in np.argsort(-totals, kind="stable")[: min(_TRIALS, np.sum(totals > 0))]:
            self._try(np.where(groups[group], -self.signs, self.signs))

    def _try(self, signs: Floats) -> None:
        inside, cost = self._network.cut(signs)
        if cost < self._cost:
            self.signs, self._inside, self._cost = signs, inside, cost
