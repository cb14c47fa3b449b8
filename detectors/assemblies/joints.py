"""Which ends of cylinders and elbows meet."""

import math
from typing import NamedTuple

import numpy as np

from ..arrays import Flags, Floats, Ints
from ..relations.fits import RADIUS
from ..shapes.shape import TORUS
from .parts import Parts, crosses, dots, norms

STRAIGHT = math.cos(math.radians(4))

_RADIUS_CHANGE = 0.15
_OFF_CENTER = 0.5  # in radii, as are the next three
_LONGEST_GAP = 6.0  # behind a flange, a clamp or an elbow that was not found
_OVERLAP = 2.0
_SHORTEST_LEG = 4.0  # of a corner with no elbow
_OVERRUN = math.cos(math.radians(50))  # an elbow takes points from the cylinders beside it
_BLOCK = 256  # ends that are compared with all others at once


class Ends(NamedTuple):
    """Rows 2k and 2k + 1 are the two ends of tube k."""

    points: Floats
    outwards: Floats
    spokes: Floats  # from the centre of an elbow; zero for a cylinder
    radii: Floats
    is_elbow: Flags


def ends_of(parts: Parts, tubes: Ints) -> Ends:
    frames, is_elbow = parts.fits.frames[tubes], parts.fits.kinds[tubes] == TORUS
    angles, heights, signs = parts.bounds[tubes, 0], parts.bounds[tubes, 1], np.array([[-1.0], [1.0]])
    spokes = np.stack([np.cos(angles), np.sin(angles)], axis=2) @ frames[:, :2]
    axes, bent = frames[:, None, 2], is_elbow[:, None, None]
    outwards = signs * np.where(bent, crosses(axes, spokes), axes)
    spokes *= bent * parts.fits.shapes[tubes, RADIUS, None, None]
    points = parts.origins[tubes, None] + spokes + ~bent * heights[..., None] * axes
    points, outwards, spokes = (one.reshape(-1, 3) for one in (points, outwards, spokes))
    return Ends(points, outwards, spokes, parts.fits.tubes[tubes].repeat(2), is_elbow.repeat(2))


def joints(ends: Ends) -> dict[int, int]:
    """Each end's partner, the nearest first."""
    a, b = _near(ends)
    if not len(a):
        return {}
    radii, bends, first, second = ends.radii[a], norms(ends.spokes[a]), ends.outwards[a], ends.outwards[b]
    cosines, offsets = -dots(first, second), np.subtract(ends.points[b], ends.points[a])
    # An elbow's end is slid round its ring until it points along the other tube.
    slid = (cosines - 1)[:, None] * ends.spokes[a] + dots(ends.spokes[a], second)[:, None] * first
    ahead, behind = dots(offsets, first), dots(slid - offsets, second)
    aside = norms(offsets + behind[:, None] * second - slid)
    continues = (cosines > np.where(ends.is_elbow[a], _OVERRUN, STRAIGHT)) & (aside < _OFF_CENTER * radii)
    continues &= behind > -_OVERLAP * radii - bends

    normals, lengths = crosses(first, second), norms(ends.points[::2] - ends.points[1::2])
    legs = np.array([ahead - cosines * behind, behind - cosines * ahead]) / (1 - cosines**2).clip(1e-9)
    turns = ~ends.is_elbow[a] & (np.abs(dots(offsets, normals)) < _OFF_CENTER * radii * norms(normals))
    turns &= ((legs > -_OVERLAP * radii) & (legs < _LONGEST_GAP * radii)).all(axis=0) & (np.abs(cosines) < 0.95)
    turns &= np.minimum(lengths[a // 2], lengths[b // 2]) > _SHORTEST_LEG * radii

    joins, partners = np.flatnonzero(continues | turns), dict[int, int]()
    joins = joins[np.lexsort(((norms(offsets) / radii)[joins], ~continues[joins]))]
    for one, other in zip(a[joins].tolist(), b[joins].tolist(), strict=True):
        if one not in partners and other not in partners:
            partners[one], partners[other] = other, one
    return partners


def _near(ends: Ends) -> tuple[Ints, Ints]:
    """Pairs of ends, of two tubes with one radius, that are within reach. Where one is an elbow's, it is the first."""
    points, radii, squares, pairs = ends.points, ends.radii, dots(ends.points, ends.points), []
    reaches = (_LONGEST_GAP * radii + norms(ends.spokes)) ** 2
    for start in range(0, len(points), _BLOCK):
        block = slice(start, start + _BLOCK)
        is_near = squares[block, None] - 2 * points[block] @ points.T + squares < reaches[block, None]
        pairs.append(np.argwhere(is_near) + np.array([start, 0]))
    a, b = np.vstack(pairs).T
    is_first = np.where(ends.is_elbow[a] == ends.is_elbow[b], a // 2 < b // 2, ends.is_elbow[a])
    alike = is_first & (np.abs(radii[a] - radii[b]) < _RADIUS_CHANGE * radii[a])
    return a[alike], b[alike]
