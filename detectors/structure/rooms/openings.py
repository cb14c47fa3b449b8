"""The doors and windows of a wall, told apart from the shadows of what stands before it.

A gap in the points is an opening if it has reveals, or if the floor runs through it. Failing that, it must be a clean
rectangle with nothing before it; and a door must have floor at its foot, which a shadow would hide too.
"""

from collections.abc import Sequence
from itertools import product

import numpy as np
import shapely
from scipy import ndimage

from ...arrays import Floats
from ..elements import Opening, Wall
from ..features.declarations import OpeningKind
from ..site import Site
from .gaps import CELL, SMALLEST, Elevation, along_edge, empty_rectangles
from .walls import Slab

_FRONT = 0.9  # how far from a wall things count as standing before it
_STEP = 0.15  # the highest threshold of a door
_FRAME = 2.5 * CELL  # how near to an edge of a gap the wall must resume
_FEWEST_MISSING = 30  # points that the wall would have had in a gap; fewer may be missing by chance
_EDGES = tuple(product((0, 1), (0, 1)))  # left, right, bottom, top


class Surroundings:
    """The points about a wall, as place along it, height over its foot and depth before its first face."""

    def __init__(self, site: Site, wall: Wall, slab: Slab) -> None:
        face = slab.face
        depths = slab.facing * face.depth_of(site.points)
        near = np.flatnonzero(np.abs(depths + wall.thickness / 2) < wall.thickness / 2 + _FRONT)
        places, heights = (site.points[near] @ axis - wall.start @ axis for axis in wall.axes[::2])
        kept = (places > -_FRAME) & (places < wall.size[0] + _FRAME) & (heights > -_STEP) & (heights < wall.size[2])
        near, places, heights = near[kept], places[kept], heights[kept]
        depths, labels = depths[near], site.labels[near]
        points = np.column_stack([places, heights, depths])
        behind = -slab.thickness_at(face.place_of(wall.start) + places) - depths
        band = max(one.band for one in (face, slab.back) if one)
        is_low, is_known = heights < CELL, labels >= 0
        is_across = np.append(np.abs(site.normals @ wall.axes[1]) < 0.5, False)[labels]
        on_face = (np.abs(depths) < band) | (slab.is_measured & (np.abs(behind) < band))
        is_within = (depths < -band) & (behind < -band)
        is_floor = is_low & (np.append(np.abs(site.normals[:, 2]) > 0.9, False)[labels])

        self.faces = points[on_face & is_known & ~is_low]
        self.unexplained = points[on_face & ~is_known & ~is_low]
        self.reveals = points[is_within & ~is_low & (is_across | ~is_known)]
        self.frames = np.vstack([self.faces, points[is_within & ~is_low & is_across]])
        self.threshold = points[is_floor & is_within]
        fronts = [depths, behind] if len({(side.face, side.facing) for side in slab.sides}) > 1 else [depths]
        is_before = ~is_low & (heights < np.interp(places, *wall.top.T) - _STEP)
        self.obstacles = [points[is_before & (front > band)] for front in fronts]
        self.feet = [points[is_floor & (front > band) & (front < 0.2)] for front in fronts]


def find_openings(site: Site, wall: Wall, slab: Slab, kinds: Sequence[OpeningKind]) -> list[Opening]:
    if wall.size[0] < SMALLEST * CELL:
        return []
    around, grid = Surroundings(site, wall, slab), Elevation(wall.size[0], wall.top)
    hidden = np.all([ndimage.grey_closing(grid.occupied(points), 3) for points in around.obstacles], axis=0)
    openings = []
    for rough in empty_rectangles(grid.filled(around.frames) | grid.beyond):
        box = _refined(rough, around)
        box[1, 0] *= box[1, 0] > _STEP
        width, height = box[:, 1] - box[:, 0]
        if kind := next((one.kind for one in kinds if one.fits(width=width, height=height, sill=box[1, 0])), None):
            cover = hidden[tuple(slice(*ends) for ends in np.round(rough / CELL).astype(int))].mean()
            if (confidence := _confidence(box, around, cover, wall)) >= 0.5:
                openings.append(_opening(kind, box, wall, slab, confidence))
    return openings


def _refined(box: Floats, around: Surroundings) -> Floats:
    """Each edge lies on its reveal, or else where the face's points begin."""
    refined = box.copy()
    for axis, end in _EDGES:
        reveal, share = along_edge(around.reveals, box, axis, end, _FRAME)
        rim = along_edge(around.faces, box, axis, end, _FRAME)[0]
        if share > 0.5:
            refined[axis, end] += (2 * end - 1) * np.median(reveal)
        elif len(rim):
            refined[axis, end] += (2 * end - 1) * np.quantile(rim, 0.03)
    return refined


def _confidence(box: Floats, around: Surroundings, cover: float, wall: Wall) -> float:
    is_walkway = box[1, 0] == 0
    edges = [edge for edge in _EDGES if not is_walkway or edge != (1, 0)]
    framed = np.array([along_edge(around.frames, box, *edge, _FRAME)[1] for edge in edges])
    # Noise about a rough wall is found as well beside the edges as on them.
    wider = box + np.array([-2, 2]) * _FRAME
    lined = [np.subtract(*(along_edge(around.reveals, at, *edge, CELL)[1] for at in (box, wider))) for edge in edges]
    is_cut = "top" in wall.assumed and box[1, 1] > wall.size[2] - _FRAME
    area, wider_area = (np.prod(np.ptp(at, axis=1) - 2 * CELL) for at in (box, wider))
    missing = _count_in(around.faces, wider) * area / (wider_area - area)
    if missing < _FEWEST_MISSING or _count_in(around.unexplained, box) > 0.2 * missing:
        return 0.0
    proof = np.sort(lined)[-2:].mean()
    if is_walkway:
        proof = max(proof, _share_under(around.threshold, box)) * (framed[-1] > 0.3 or is_cut or len(wall.rooms) > 1)
        cover = max(cover, 1 - max(_share_under(points, box) for points in around.feet))
    if proof > 0.35:
        return float(min(1.0, 0.2 + 0.3 * proof + 0.5 * framed.mean())) * (framed.mean() > 0.45)
    return float(0.8 * min(framed.min() + 0.1, 1) ** 2 * (1 - cover))


def _count_in(points: Floats, box: Floats) -> int:
    return int(((points[:, :2] > box[:, 0] + CELL) & (points[:, :2] < box[:, 1] - CELL)).all(axis=1).sum())


def _share_under(points: Floats, box: Floats) -> float:
    """The share of the box's width that has any of the points of a floor."""
    return float(np.mean(np.histogram(points[:, 0], max(2, round(np.ptp(box[0]) / 0.2)), tuple(box[0]))[0] > 0))


def _opening(kind: str, box: Floats, wall: Wall, slab: Slab, confidence: float) -> Opening:
    center, (width, height) = wall.start + box.mean(axis=1) @ wall.axes[::2], box[:, 1] - box[:, 0]
    spaces = dict.fromkeys(side.space for side in slab.sides)
    return Opening(
        kind=kind,
        center=center,
        axes=wall.axes,
        size=np.array([width, wall.thickness, height]),
        sill=float(box[1, 0]),
        confidence=confidence,
        parent=wall,
        rooms=[one.room for one in spaces if one.shape.dwithin(shapely.Point(center[:2]), wall.thickness / 2 + CELL)],
    )
