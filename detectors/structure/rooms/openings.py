"""The doors and windows of a wall, told apart from the shadows of what stands before it.

A gap in the points is an opening if it has reveals, or if the floor runs through it. Failing that, it must be a clean
rectangle with nothing before it; and a door must have floor at its foot, which a shadow would hide too.
"""

from collections.abc import Iterator, Sequence
from itertools import product

import numpy as np
import shapely
from scipy import ndimage

from ...arrays import Floats
from ..elements import Opening, Wall
from ..features.declarations import OpeningKind
from .gaps import CELL, Elevation, along_edge, count_in, empty_rectangles, share_of
from .surroundings import STEP, Surroundings, Tiles
from .walls import Slab

_FRAME = 2.5 * CELL  # how near to an edge of a gap the wall must resume
_FEWEST_MISSING = 30  # points that the wall would have had in a gap; fewer may be missing by chance
_LEAST_PROOF, _SMALLEST_UNPROVEN = 0.35, 0.45  # a share of two edges, and square metres
_EDGES = tuple(product((0, 1), (0, 1)))  # as axis and end: left, right, bottom, top
_BOTTOM = (1, 0)
_USUAL_HEAD = 2.0  # of an opening, above the floor


def find_openings(wall: Wall, slab: Slab, tiles: Tiles, kinds: Sequence[OpeningKind]) -> list[Opening]:
    """A shut door that is flush with one face leaves a gap only in the other, into which the floor must run."""
    openings: list[Opening] = []
    for face in (None, slab.face, slab.back) if slab.is_measured else (None,):
        for one in _openings_in(wall, slab, Surroundings.of(wall, slab, tiles, face), kinds, face is not None):
            if not any(_overlap(one, other) for other in openings):
                openings.append(one)
    return openings


def _overlap(one: Opening, other: Opening) -> bool:
    return bool((np.abs(one.axes @ (one.center - other.center)) < (one.size + other.size) / 2).all())


def _openings_in(
    wall: Wall, slab: Slab, whole: Surroundings, kinds: Sequence[OpeningKind], is_recess: bool
) -> Iterator[Opening]:
    grid = Elevation(wall.size[0], wall.top)
    hidden = ndimage.grey_closing(grid.occupied(whole.obstacles), 3)
    blocked = grid.filled(whole.frames) | grid.beyond
    start, stop = (slab.span - slab.face.place_of(wall.start)).clip(0) / CELL
    blocked[: int(start)] = blocked[int(stop) + 1 :] = True  # where it joins other walls
    for cells in empty_rectangles(blocked):
        around = whole.between(cells[0, 0] * CELL - 4 * _FRAME, cells[0, 1] * CELL + 4 * _FRAME)
        box = _refined(cells * CELL, around)
        width, height = box[:, 1] - box[:, 0]
        height = max(height, _USUAL_HEAD - box[_BOTTOM]) if _is_cut_off(box, wall) else height
        if kind := next((one.kind for one in kinds if one.fits(width=width, height=height, sill=box[_BOTTOM])), None):
            confidence = _confidence(box, around, hidden[slice(*cells[0]), slice(*cells[1])].mean(), wall)
            if confidence >= 0.5 and (not is_recess or _has_threshold(box, around)):
                yield _opening(kind, box, wall, slab, confidence)


def _has_threshold(box: Floats, around: Surroundings) -> bool:
    return bool(box[_BOTTOM] == 0 and share_of(around.threshold[:, 0], *box[0]) > 0.7)


def _is_cut_off(box: Floats, wall: Wall) -> bool:
    """Whether the scan ends under the gap's lintel."""
    return "top" in wall.assumed and bool(box[1, 1] > wall.size[2] - _FRAME)


def _refined(box: Floats, around: Surroundings) -> Floats:
    """Each edge lies on its reveal, or else where the face's points begin."""
    refined = box.copy()
    for axis, end in _EDGES:
        reveal, share = along_edge(around.reveals, box, axis, end, _FRAME)
        if share > 0.5:
            refined[axis, end] += (2 * end - 1) * np.median(reveal)
        elif len(rim := along_edge(around.faces, box, axis, end, _FRAME)[0]):
            refined[axis, end] += (2 * end - 1) * np.quantile(rim, 0.03)
    if refined[_BOTTOM] < STEP:
        refined[_BOTTOM] = 0
    return refined


def _confidence(box: Floats, around: Surroundings, cover: float, wall: Wall) -> float:
    """`cover` is the share of the gap that has something before it."""
    wider = box + np.array([-2, 2]) * _FRAME
    area, wider_area = (np.prod(np.ptp(one, axis=1)) for one in (box, wider))
    missing = count_in(around.faces, wider) * area / (wider_area - area)
    if missing < _FEWEST_MISSING or count_in(around.unexplained, box) > 0.2 * missing:
        return 0.0
    is_walkway = box[_BOTTOM] == 0
    edges = [edge for edge in _EDGES if not is_walkway or edge != _BOTTOM]
    framed = np.array([along_edge(around.frames, box, *edge, _FRAME)[1] for edge in edges])
    # The noise of a rough wall lies beside the edges as much as on them.
    lined, beside = ([along_edge(around.reveals, one, *edge, CELL)[1] for edge in edges] for one in (box, wider))
    proof = np.sort(np.subtract(lined, beside))[-2:].mean()
    if is_walkway:
        may_lack_lintel = len(wall.rooms) > 1 or _is_cut_off(box, wall)
        proof = max(proof, share_of(around.threshold[:, 0], *box[0])) * (framed[-1] > 0.3 or may_lack_lintel)
        cover = max(cover, 1 - share_of(around.foot[:, 0], *box[0]))
    if proof > _LEAST_PROOF and framed.mean() > 0.45:
        return float(0.2 + 0.3 * proof + 0.5 * framed.mean())
    return float(0.8 * min(framed.min() + 0.1, 1) ** 2 * (1 - cover)) if area > _SMALLEST_UNPROVEN else 0.0


def _opening(kind: str, box: Floats, wall: Wall, slab: Slab, confidence: float) -> Opening:
    center, (width, height) = wall.start + box.mean(axis=1) @ wall.axes[::2], box[:, 1] - box[:, 0]
    spaces = dict.fromkeys(side.space for side in slab.sides)
    return Opening(
        kind=kind,
        center=center,
        axes=wall.axes,
        size=np.array([width, wall.thickness, height]),
        sill=float(box[_BOTTOM]),
        confidence=confidence,
        assumed=["size"] * _is_cut_off(box, wall),
        parent=wall,
        rooms=[one.room for one in spaces if one.shape.dwithin(shapely.Point(center[:2]), wall.thickness / 2 + CELL)],
    )
