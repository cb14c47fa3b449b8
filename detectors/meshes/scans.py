"""Whether a mesh was scanned, or modelled."""

import numpy as np

from ..arrays import Ints
from ..candidates import fit_kinds
from ..samples import thinned
from ..shapes import plane
from ..shapes.shape import PLANE
from .mesh import Mesh, sample_of

_FEWEST_FACES, _MOST_FACES = 2000, 100_000  # beyond these, the sizes of the faces say nothing
_MOST_UNEVEN, _MOST_UNEVEN_QUADS = 12.0, 4.0  # the area of the face under a random point, over that of a random face
_PROBES = 24
_LEAST_EXACT = 0.25  # of the probes, on a model
_COARSE_FACE = 0.002  # of the mesh's area
_MOST_SCATTER = 5.0  # in roundings


def is_scan(mesh: Mesh, smooth: float) -> bool:
    """A scan has many faces of like size, and hardly a patch of them lies exactly on any shape."""
    areas = np.cumsum(mesh.areas)
    if len(areas) < _FEWEST_FACES or (len(areas) < _MOST_FACES and _is_laid_out(mesh)):
        return False
    probes = np.searchsorted(areas, (np.arange(_PROBES) + 0.5) / _PROBES * areas[-1])
    wanted = max(40, len(mesh.faces) // 1000)  # on a dense mesh, a few faces of anything smooth fit a torus
    modelled = sum(
        mesh.areas[face] > _COARSE_FACE * areas[-1] or _is_exact(mesh, _patch(mesh, face, wanted, smooth), wanted)
        for face in probes
    )
    return bool(modelled < _LEAST_EXACT * _PROBES)


def _is_laid_out(mesh: Mesh) -> bool:
    """Whether the faces differ too much in size for a scan. A decimated one is uneven too, but has no quads."""
    unevenness = np.average(mesh.areas, weights=mesh.areas) / mesh.areas.mean()
    if not _MOST_UNEVEN_QUADS < unevenness < _MOST_UNEVEN:
        return bool(unevenness >= _MOST_UNEVEN)
    beside_the_next = (np.abs(mesh.neighbours - np.arange(len(mesh.faces))[:, None]) == 1).any(axis=1)
    return bool(beside_the_next.mean() > 0.95)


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
    """A patch that creases close in is a modelled face too, unless it is a lone triangle, or noise in a dense mesh."""
    if len(patch) == 1 or (len(patch) < wanted and len(mesh.faces) < _MOST_FACES):
        return len(patch) > 1
    sample = thinned(sample_of(mesh, patch), 128)
    scatters = fit_kinds(sample, plane.estimate(sample))[1]
    return bool((scatters.min() if len(patch) >= 20 else scatters[PLANE]) < _MOST_SCATTER)
