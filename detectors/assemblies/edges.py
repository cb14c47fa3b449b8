"""Planes that meet along a whole side of each, as the faces of a box do and a box and its floor do not."""

import math

import numpy as np

from ..arrays import Floats, Ints
from ..compiled import lean_kernel
from ..vectors import Vector, cross, dot, row, set_row, times, unit
from .faces import CORNERS, Faces, level, span

_LEAST_SINE = 0.5  # faces meet at 30 degrees or more
_RAGGED = 0.08  # of an edge's length: how far apart its two faces may end
_ROUNDED = 0.1  # of the narrower face: how far from the edge a face may stop
_BORDER = 0.25  # of a face's width: the strip along the edge, which ends where the edge does even if it is sheared
_SAME_SIDE = 0.95


def shared_edges(faces: Faces, pairs: Ints) -> Ints:
    """Those of the (m, 2) pairs of planes that share an edge."""
    misfits, outwards = np.full(len(pairs), np.inf), np.zeros((2 * len(pairs), 3))
    _fill_misfits(faces, pairs, misfits, outwards)
    # A side of a face has one neighbour, though a face of the next box may be nearly as close.
    claims = np.flatnonzero(np.isfinite(misfits).repeat(2))
    owners = pairs.ravel()[claims]
    order = np.lexsort((misfits[claims // 2], owners))
    _drop_rivals(claims[order].astype(np.int32), owners[order], outwards, misfits)
    return pairs[np.isfinite(misfits)]


@lean_kernel
def _fill_misfits(faces: Faces, pairs: Ints, misfits: Floats, outwards: Floats) -> None:
    """`outwards` get, for both faces of each pair, the normal of the other, pointing away from it."""
    for i in range(len(pairs)):
        a, b = pairs[i, 0], pairs[i, 1]
        edge = cross(row(faces.normals, a), row(faces.normals, b))
        sine = math.sqrt(dot(edge, edge))
        if sine < _LEAST_SINE:
            continue
        edge, gap = unit(edge), max(faces.gaps[a], faces.gaps[b])
        near_a, far_a, low_a, high_a = _border(faces, a, b, edge, outwards, 2 * i)
        near_b, far_b, low_b, high_b = _border(faces, b, a, edge, outwards, 2 * i + 1)
        (first_a, last_a), (first_b, last_b) = span(faces.hulls[a], edge), span(faces.hulls[b], edge)
        mismatch = min(max(abs(low_a - low_b), abs(high_a - high_b)), max(abs(first_a - first_b), abs(last_a - last_b)))
        length, width = max(last_a - first_a, last_b - first_b), min(far_a, far_b) / sine
        apart = max(abs(near_a), abs(near_b)) / sine
        if mismatch < min(gap + _RAGGED * length, length / 3) and apart < min(gap + _ROUNDED * width, width / 2):
            misfits[i] = mismatch + apart


@lean_kernel
def _border(
    faces: Faces, face: int, other: int, edge: Vector, outwards: Floats, slot: int
) -> tuple[float, float, float, float]:
    """How near to the other's plane a face comes and how far it goes, and where its border starts and ends."""
    hull, inward = faces.hulls[face], row(faces.normals, other)
    inward = times(inward, math.copysign(1.0, level(faces, face, inward) - level(faces, other, inward)))
    set_row(outwards, slot, times(inward, -1.0))
    (near, far), low, high = span(hull, inward), math.inf, -math.inf
    for k in range(CORNERS):
        if dot(row(hull, k), inward) <= near + _BORDER * (far - near):
            low, high = min(low, dot(row(hull, k), edge)), max(high, dot(row(hull, k), edge))
    return near - level(faces, other, inward), far - level(faces, other, inward), low, high


@lean_kernel
def _drop_rivals(claims: Ints, owners: Ints, outwards: Floats, misfits: Floats) -> None:
    """`claims` are rows of `outwards`, face by face and the best first."""
    for i in range(len(claims)):
        better = i - 1
        while better >= 0 and owners[better] == owners[i]:
            if dot(row(outwards, claims[i]), row(outwards, claims[better])) > _SAME_SIDE:
                misfits[claims[i] // 2] = math.inf
            better -= 1
