"""Whether a mesh was scanned, or modelled."""

import numpy as np

from ..arrays import Ints
from ..candidates import fit_kinds
from ..samples import thinned
from ..shapes import plane
from .mesh import Mesh, sample_of

_FEWEST_FACES = 2000
_MOST_UNEVEN = 4.0  # the area of the face under a random point, over that of a random face
_PROBES = 24
_LEAST_EXACT = 0.25  # of the probes, on a model
_COARSE_FACE = 0.002  # of the mesh's area
_MOST_SCATTER = 5.0  # in roundings


def is_scan(mesh: Mesh, smooth: float) -> bool:
    """A scan has many faces of like size, and hardly a patch of them lies exactly on any shape."""
    areas = np.cumsum(mesh.areas)
    if len(areas) < _FEWEST_FACES or np.average(mesh.areas, weights=mesh.areas) > _MOST_UNEVEN * mesh.areas.mean():
        return False
    probes = np.searchsorted(areas, (np.arange(_PROBES) + 0.5) / _PROBES * areas[-1])
    wanted = max(40, len(mesh.faces) // 1000)  # on a dense mesh, a few faces of anything smooth fit a torus
    modelled = sum(
        mesh.areas[face] > _COARSE_FACE * areas[-1] or _is_exact(mesh, _patch(mesh, face, wanted, smooth), wanted)
        for face in probes
    )
    return bool(modelled < _LEAST_EXACT * _PROBES)


def _patch(mesh: Mesh, seed: int, wanted: int, smooth: float) -> Ints:
    """Rings of faces round the seed, up to the creases."""
    patch = ring = np.array([seed], np.int32)
    while len(ring) and len(patch) < wanted:
        across = mesh.neighbours[ring]
        continues = np.einsum("fd,fkd->fk", mesh.normals[ring], mesh.normals[across]) > smooth
        ring = np.setdiff1d(across[continues & (across >= 0)], patch)
        patch = np.concatenate([patch, ring])
    return patch


def _is_exact(mesh: Mesh, patch: Ints, wanted: int) -> bool:
    """A patch that creases close in is a modelled face too, unless it is a lone triangle."""
    if len(patch) < wanted:
        return len(patch) > 1
    sample = thinned(sample_of(mesh, patch), 128)
    return bool(fit_kinds(sample, plane.estimate(sample))[1].min() < _MOST_SCATTER)
