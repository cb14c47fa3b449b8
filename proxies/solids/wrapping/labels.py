"""The surface of each triangle of a wrap: that of the surfels near it, or else one that can be inferred."""

import numpy as np

from ....detectors.grouping import members_by_label
from ....detectors.shapes.surface import Surface
from ..layout import patches_of
from ..skin import FREE_FORM, Skin
from ..tidying import UNKNOWN, spread_labels
from .surfels import Surfels

_CANDIDATES = 4
_SEEN_WITHIN = 3.0  # spacings of the nearest surfel
_FLAT_WITHIN = 1.5  # steps of the lattice
_SMALLEST_CAP = 60  # triangles


def labelled(skin: Skin, surfels: Surfels, step: float) -> Skin:
    """The two triangles of a quad are labelled alike."""
    centers, normals = ((both[::2] + both[1::2]) / 2 for both in (skin.centers, skin.normals))
    distances, near = surfels.tree.query(centers, _CANDIDATES, workers=-1)
    heights = np.abs(((centers[:, None] - surfels.points[near]) * surfels.normals[near]).sum(axis=2))
    turns = 1 - (normals[:, None] * surfels.normals[near]).sum(axis=2)
    best = near[np.arange(len(near)), (heights + distances / 2 + step * turns).argmin(axis=1)]
    seen = distances[:, 0] < _SEEN_WITHIN * np.maximum(np.sqrt(surfels.areas[near[:, 0]]), step)
    skin.labels[:] = np.repeat(np.where(seen, surfels.labels[best], UNKNOWN), 2)
    skin.inferred[:] = np.repeat(~seen, 2)
    _cap_flat_gaps(skin, step)
    spread_labels(skin, _FLAT_WITHIN * step)
    _cap_flat_gaps(skin, step)
    skin.labels[skin.labels == UNKNOWN] = FREE_FORM
    return skin


def _cap_flat_gaps(skin: Skin, step: float) -> None:
    """A gap that the wrap spans flat, as it does a part's underside, becomes a plane."""
    patch_of = patches_of(skin.labels, skin.twins)
    gaps = np.where(skin.labels == UNKNOWN, patch_of, -1).astype(np.int32)
    for members in members_by_label(gaps, int(gaps.max()) + 1):
        if len(members) < _SMALLEST_CAP:
            continue
        points = skin.centers[members]
        middle = points.mean(axis=0)
        spreads, axes = np.linalg.eigh(np.cov(points.T))
        if spreads[0] < (_FLAT_WITHIN * step) ** 2:
            normal = axes[:, 0] * np.sign(skin.normals[members].sum(axis=0) @ axes[:, 0])
            skin.labels[members] = len(skin.surfaces)
            skin.surfaces.append(Surface.new("plane", {"point": middle.tolist(), "normal": normal.tolist()}))
