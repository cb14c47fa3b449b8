"""Planes that meet along a whole side of each, as the faces of a box do and a box and its floor do not."""

from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Ints
from ..shapes.shape import PLANE
from .parts import Parts, crosses, dots, norms

_MOST_COSINE = 0.87  # faces meet at 30 degrees or more
_RAGGED = 0.08  # of an edge's length: how far apart its two faces may end
_ROUNDED = 0.1  # of the narrower face: how far from the edge a face may stop


class Faces(NamedTuple):
    """By primitive. Only planes that touch another are filled in."""

    hulls: Floats  # (n, 16, 3): the outermost corners
    areas: Floats


def shared_edges(parts: Parts) -> tuple[Ints, Faces]:
    """(m, 2) pairs of planes, and the outlines that they were judged by."""
    pairs = parts.touching(PLANE, PLANE)
    cosines = dots(parts.axes[pairs[:, 0]], parts.axes[pairs[:, 1]])
    pairs = pairs[(pairs[:, 0] < pairs[:, 1]) & (np.abs(cosines) < _MOST_COSINE)]
    faces = Faces(np.zeros((len(parts.primitives), 16, 3)), np.zeros(len(parts.primitives)))
    if not len(pairs):
        return pairs, faces
    planes = np.flatnonzero(np.bincount(pairs.ravel()))
    faces.hulls[planes], faces.areas[planes] = parts.outlines(planes)
    hulls, normals, gaps = faces.hulls[pairs], parts.axes[pairs], parts.fits.gaps[pairs].max(axis=1)
    edges = crosses(normals[:, 0], normals[:, 1])
    sines = norms(edges)
    along = (hulls @ (edges / sines[:, None])[:, None, :, None])[..., 0]
    low, high = along.min(axis=2), along.max(axis=2)
    mismatch = np.maximum(np.abs(low[:, 0] - low[:, 1]), np.abs(high[:, 0] - high[:, 1]))
    lengths = (high - low).max(axis=1)
    is_flush = mismatch < np.minimum(gaps + _RAGGED * lengths, lengths / 3)

    away = ((hulls - parts.origins[pairs[:, ::-1], None]) @ normals[:, ::-1, :, None])[..., 0] / sines[:, None, None]
    signs = np.sign(away.sum(axis=2))
    near, far = (away * signs[..., None]).min(axis=2), (away * signs[..., None]).max(axis=2)
    apart = np.abs(near).max(axis=1)
    meets = is_flush & (apart < np.minimum(gaps + _ROUNDED * far.min(axis=1), far.min(axis=1) / 2))
    outwards = -signs[meets, :, None] * normals[meets, ::-1]
    return _nearest(pairs[meets], outwards, (apart + mismatch)[meets]), faces


def _nearest(pairs: Ints, outwards: Floats, misfits: Floats) -> Ints:
    """A side of a face has one neighbour, though a face of the next box may be nearly as close."""
    taken: dict[int, list[list[float]]] = {}
    kept = []
    order = np.argsort(misfits, kind="stable")
    for pair, sides in zip(pairs[order].tolist(), outwards[order].tolist(), strict=True):
        claims = list(zip(pair, sides, strict=True))
        if not any(x * a + y * b + z * c > 0.95 for face, (x, y, z) in claims for a, b, c in taken.get(face, ())):
            kept.append(pair)
            for face, side in claims:
                taken.setdefault(face, []).append(side)
    return np.array(kept, np.int32).reshape(-1, 2)
