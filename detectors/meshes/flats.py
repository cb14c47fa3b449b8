"""Which facets are planes in their own right, and not tiles of a free-form surface."""

import numpy as np

from ..arrays import Flags, Ints
from ..shapes.shape import PLANE, Shape, make
from .evidence import MOST_FADING, survey_border
from .facets import Facets, smooth_patches
from .mesh import Mesh
from .spreading import Chords
from .topology import connected

_RIVAL_AREA = 1 / 6  # of a facet's own: a smaller neighbour is a fillet or a bevel beside it
_MOST_RIVALRY = 0.25  # of a facet's perimeter
_FEW_FACETS = 8
_FEW_TRIANGLES = 24
_LARGE_SHARE = 0.02  # of the mesh's area


def plane_of(mesh: Mesh, facets: Facets, facet: int) -> Shape:
    center = mesh.centers[facets.faces.items[facets.faces.starts[facet]]]
    return make(PLANE, tuple(center.tolist()), tuple(facets.normals[facet].tolist()), 0.0, 0.0)


def plain_planes(mesh: Mesh, chords: Chords, last: bool) -> Ints:
    """The free facets that stand out from those they are linked to. In the `last` pass a large one may fade out."""
    facets = chords.facets
    rivalry, is_polygon = _rivalry(facets, chords.free), np.diff(facets.corners.starts) > 4
    stands_out = (rivalry == 0) | (is_polygon & (rivalry < _MOST_RIVALRY))
    large = last & ((rivalry == 0) | (facets.areas > _LARGE_SHARE * mesh.areas.sum()))
    found = np.flatnonzero(chords.free & stands_out & (np.diff(facets.faces.starts) > 1)).astype(np.int32)
    ends = [
        large[facet] or survey_border(mesh, chords, plane_of(mesh, facets, facet), found[i : i + 1])[0] < MOST_FADING
        for i, facet in enumerate(found.tolist())
    ]
    return found[np.array(ends, bool)]


def _rivalry(facets: Facets, free: Flags) -> np.ndarray:
    """The share of each facet's perimeter that it shares smoothly with free facets of like size."""
    own, other = facets.links.owners(), facets.links.items
    rival = free[other] & (facets.areas[other] > _RIVAL_AREA * facets.areas[own])
    return np.bincount(own[rival], facets.link_lengths[rival], len(free)) / np.maximum(facets.perimeters, 1e-30)


def remaining_planes(mesh: Mesh, chords: Chords) -> Ints:
    """The free facets of smooth patches too small to be curved, unless they are among many loose triangles."""
    facets, free = chords.facets, chords.free & (chords.facets.areas > 0)
    patches = smooth_patches(facets, free)
    few = np.bincount(patches)[patches] <= _FEW_FACETS
    is_triangle = np.diff(facets.corners.starts) <= 3
    loose = np.append(free & (is_triangle | ~few), False)
    faces = np.flatnonzero(loose[facets.of_face])
    vertices = len(free) + mesh.faces[faces].ravel()
    crowds = connected(len(free) + len(mesh.vertices), facets.of_face[faces].repeat(3), vertices)[: len(free)]
    return np.flatnonzero(free & few & (np.bincount(crowds)[crowds] <= _FEW_TRIANGLES)).astype(np.int32)
