"""The signs by which a cupboard, a picture or a beam is told from a wall. `flat` is points of the ceiling, in plan."""

from dataclasses import replace

import numpy as np

from ...arrays import Floats
from .face import FEWEST_POINTS, GAP, Face
from .levels import Level
from .plan import PIXEL, runs_of

SHORTEST = 0.7  # of a wall that is not seen to reach the ceiling
HIGHEST_FOOT = 1.3  # what starts higher all along is a beam
BESIDE = 0.06  # less than a wall is thick
_SURELY_FOOTED = 0.2  # a share of a face's points
_DEEPEST_BEAM, _DEEPEST_FURNITURE, _LONGEST_CUPBOARD = 1.0, 0.7, 2.0
_THICKEST_PARTITION, _FARTHEST_FRONT = 0.28, 0.9  # the latter from the far face of the wall behind a cupboard


def has_foot(face: Face, level: Level, faces: list[Face]) -> bool:
    """Unlike a beam or a step in the ceiling, whose label may yet stray down the walls at its ends."""
    low = face.points[face.points[:, 2] < level.elevation + HIGHEST_FOOT]
    if len(low) > _SURELY_FOOTED * len(face.points) or face.top - np.quantile(face.points[:, 2], 0.1) > _DEEPEST_BEAM:
        return True
    for other in faces:
        if not face.is_parallel(other):
            low = low[np.abs(other.depth_of(low)) > 2 * other.band]
    return len(np.unique(face.place_of(low) // PIXEL)) * PIXEL > min(SHORTEST, float(np.ptp(face.places)) / 2)


def hangs_on(plane: Face, other: Face) -> bool:
    """Whether the other runs close behind it, and higher."""
    if not plane.is_parallel(other) or not other.band < abs(other.depth_of(plane.origin)) < _DEEPEST_FURNITURE:
        return False
    return bool(np.sum(plane.covers(other.points) & (other.points[:, 2] > plane.top + 0.1)) > 10)


def is_cupboard(face: Face, faces: list[Face]) -> bool:
    """In a scan that is cut lower than cupboards: a short face, a cupboard's depth from a long one, with no back."""
    length = np.ptp(face.runs, axis=1).sum()
    beside = [other for other in faces if other is not face and face.is_parallel(other) and other.adjoins(face, GAP)]
    depths = [(abs(other.depth_of(face.origin)), np.ptp(other.places)) for other in beside]
    return bool(
        length < _LONGEST_CUPBOARD
        and any(depth < _FARTHEST_FRONT and span > length + SHORTEST for depth, span in depths)
        and all(depth > _THICKEST_PARTITION for depth, _ in depths)
    )


def without_furniture(face: Face, level: Level, flat: Floats) -> Face:
    """Less the low stretches over which the ceiling runs, such as the side of a bed that is in line with a wall."""
    columns, is_high = face.places // PIXEL, face.points[:, 2] > level.elevation + HIGHEST_FOOT
    low, kept = face.places[~np.isin(columns, columns[is_high])], np.ones(len(columns), bool)
    for start, stop in runs_of(low, GAP) if len(low) and is_high.sum() >= FEWEST_POINTS else ():
        own = (face.places >= start) & (face.places <= stop)
        if stop - start > SHORTEST and runs_over(replace(face, points=face.points[own]), flat):
            kept &= ~own
    return face if kept.all() else Face.through(face.points[kept], face.labels[kept])


def runs_over(plane: Face, flat: Floats) -> bool:
    """Whether the ceiling shows right before it and right behind it, as over a tall cupboard."""
    near = flat[np.abs(plane.depth_of(flat)) < plane.band + BESIDE]
    depths = plane.depth_of(near[plane.covers(near)])
    fewer, more = sorted(np.sum(side > plane.band) for side in (depths, -depths))
    return bool(fewer > 0.4 * more + 2)
