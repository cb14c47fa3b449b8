"""The surface of each triangle of a wrap: that of the surfels near it, or else one that can be inferred."""

import numpy as np

from ....detectors.arrays import Ints
from ....detectors.grouping import members_by_label
from ....detectors.shapes.surface import Surface
from ..layout import patches_of
from ..measures import fitted_plane
from ..skin import FREE_FORM, Skin
from ..tidying import UNKNOWN, spread_labels
from .surfels import Surfels

_CANDIDATES = 4
_SEEN_WITHIN = 3.0  # spacings of the nearest surfel
_FLAT_WITHIN = 1.5  # steps of the lattice
_SAG = 0.6  # how far the wrap may cut a corner, as a share of its distance from the scan
_FACING = 0.7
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
    depths = np.repeat(distances[:, 0], 2)
    for gap in _gaps(skin):
        _close(skin, gap, depths[gap].max(), step)
    return skin.on_surfaces(skin.inferred)  # the wrap rounds off what it does not see, far from the edges


def _gaps(skin: Skin) -> list[Ints]:
    patch_of = patches_of(skin.labels, skin.twins)
    gaps = np.where(skin.inferred, patch_of, -1).astype(np.int32)
    return [members for members in members_by_label(gaps, int(gaps.max()) + 1) if len(members)]


def _close(skin: Skin, gap: Ints, depth: float, step: float) -> None:
    """By the faces round it if they go on across it. Else by a plane if the wrap spans it flat, as an underside."""
    spread_labels(skin, gap, _FLAT_WITHIN * step + _SAG * depth)
    rest = gap[skin.labels[gap] == UNKNOWN]
    skin.labels[rest] = FREE_FORM
    if len(rest) < _SMALLEST_CAP:
        return
    middle, normal, scatter = fitted_plane(skin.centers[rest])
    if scatter > _FLAT_WITHIN * step:
        return
    outward = skin.normals[rest].sum(axis=0)
    # The wrap bulges a little beyond the rim, which is where the faces are seen to end.
    rim = skin.centers[gap[~skin.inferred[skin.neighbours[gap]].all(axis=1)]]
    bulge = 0.0
    if np.std(rim @ normal) < _FLAT_WITHIN * step:
        (middle, normal, _), bulge = fitted_plane(rim), _SEEN_WITHIN * step / 3
    normal = normal * np.sign(normal @ outward)
    middle -= bulge * normal
    skin.labels[gap] = np.where(skin.normals[gap] @ normal > _FACING, len(skin.surfaces), skin.labels[gap])
    skin.surfaces.append(Surface.new("plane", {"point": middle.tolist(), "normal": normal.tolist()}))
