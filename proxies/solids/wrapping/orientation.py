"""Which side of each surfel the material is on."""

import math
from dataclasses import replace

import numpy as np
from scipy.sparse import coo_array, csr_array
from scipy.sparse.csgraph import minimum_spanning_tree

from ....detectors.arrays import Floats, Ints
from ....detectors.meshes.topology import connected, numbered
from .surfels import Surfels

_SURE = 0.7  # the agreement from which given normals are believed
_PARALLEL, _LEVEL = 0.9, 0.05  # a cosine, and a squared sine
_MOST_SHELLS = 64  # that are tried for being cavities


def oriented(surfels: Surfels, outward: Floats | None) -> Surfels:
    """A primitive turns over as a whole, and a free-form surfel by itself. The firmest agreements decide."""
    free = surfels.labels < 0
    nodes = np.where(free, surfels.labels.max() + np.cumsum(free), surfels.labels).astype(np.int32)
    count = int(nodes.max()) + 1
    agreements = _agreements(surfels, nodes, count)
    agreements.eliminate_zeros()
    tree = minimum_spanning_tree(-abs(agreements)).tocoo()
    against = np.asarray(agreements[tree.row, tree.col] < 0).ravel() if tree.nnz else np.empty(0, bool)
    own, other = 2 * tree.row, 2 * tree.col + against  # node i has the sides 2 i and 2 i + 1
    roots = connected(2 * count, np.concatenate([own, own ^ 1]), np.concatenate([other, other ^ 1]))[::2]
    normals = surfels.normals * np.where(roots % 2, -1, 1)[nodes, None]
    shells = numbered(roots // 2)[nodes]
    normals *= _outward_signs(surfels, normals, shells, outward)[shells, None]
    return replace(surfels, normals=normals)


def _agreements(surfels: Surfels, nodes: Ints, count: int) -> csr_array:
    """Two normals agree if each is the other's mirror image in the plane half-way between, as across a sharp edge."""
    one, rank = np.nonzero(nodes[surfels.neighbours] != nodes[:, None])
    other = surfels.neighbours[one, rank]
    steps, first, second = surfels.points[other] - surfels.points[one], surfels.normals[one], surfels.normals[other]
    steps /= np.linalg.norm(steps, axis=1, keepdims=True).clip(np.finfo(float).tiny)
    alike, rises = (first * second).sum(axis=1), (first * steps).sum(axis=1) * (second * steps).sum(axis=1)
    # One surfel above another may be a thin wall, or a low step.
    votes = np.where((np.abs(alike) > _PARALLEL) & (np.abs(rises) > _LEVEL), 0, alike - 2 * rises)
    return coo_array((votes, np.sort([nodes[one], nodes[other]], axis=0)), (count, count)).tocsr()


def _outward_signs(surfels: Surfels, normals: Floats, shells: Ints, outward: Floats | None) -> Floats:
    """A shell faces the way that the scan says. Failing that, it encloses a volume, or is a cavity in another."""
    areas = np.bincount(shells, surfels.areas).clip(np.finfo(float).tiny)
    middles = np.column_stack([np.bincount(shells, surfels.areas * column) / areas for column in surfels.points.T])
    heights = ((surfels.points - middles[shells]) * normals).sum(axis=1)
    signs = np.where(np.bincount(shells, surfels.areas * heights) < 0, -1.0, 1.0)
    order = np.argsort(-areas, kind="stable")[:_MOST_SHELLS]
    for rank, shell in enumerate(order[1:], 1):
        larger = np.isin(shells, order[:rank])
        vectors = normals[larger] * (surfels.areas * signs[shells])[larger, None]
        if _winding(surfels.points[larger] - surfels.points[np.argmax(shells == shell)], vectors) > 0.8:
            signs[shell] *= -1
    if outward is None:
        return signs
    votes = np.bincount(shells, surfels.areas * np.sign(np.nan_to_num((normals * outward).sum(axis=1)))) / areas
    return np.where(np.abs(votes) > _SURE, np.sign(votes), signs)


def _winding(offsets: Floats, area_vectors: Floats) -> float:
    return float(((offsets * area_vectors).sum(axis=1) / np.linalg.norm(offsets, axis=1) ** 3).sum() / (4 * math.pi))
