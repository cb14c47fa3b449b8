"""How far points scatter about their surface, place by place.

A probe is a node of the tree. It fits a paraboloid, and widens until the patch is thin enough to be a surface.
Probes on edges read too high, so each block of the tree takes a low quantile of its own.
"""

import numpy as np
from numba import prange

from .arrays import Floats, Ints
from .compiled import kernel, parallel_kernel
from .paraboloid import TERMS, fit_paraboloid
from .samples import ROWS, principal_axes, put, spread_index
from .solvers import filled, robust_sigma, table
from .tree import Tree, leaves_where
from .vectors import ZERO, Vector, row, set_row

PROBE_POINTS = 48
BLOCK_POINTS = 1200
QUANTILE, QUANTILE_BIAS = 0.3, 0.89  # what that quantile of the probes reads under Gaussian noise of 1
THIN = 0.22  # of a surface patch: its scatter over its narrower spread
MOST_OVER_TYPICAL = 6.0  # anything rougher than this is clutter, not a noisy surface
_WIDENINGS = 6


def measure(tree: Tree, points: Floats) -> tuple[Ints, Floats, Floats]:
    """The blocks, in the order of their points, with the noise in each, and the normals of the thin probes."""
    counts = tree.stop - tree.start
    probes = leaves_where(tree, counts <= PROBE_POINTS)
    probes = probes[counts[probes] >= min(len(points), PROBE_POINTS // 3)] if len(probes) > 50 else probes
    sigmas, normals, thin = np.empty(len(probes)), np.empty((len(probes), 3)), np.empty(len(probes), np.int32)
    _probe_all(tree, points, probes, sigmas, normals, thin)

    blocks = leaves_where(tree, counts <= BLOCK_POINTS)
    trusted = thin > 0 if thin.any() else np.ones(len(thin), bool)
    typical = np.quantile(sigmas[trusted], QUANTILE)
    block_of = np.searchsorted(tree.start[blocks], tree.start[probes[trusted]], side="right") - 1
    noise = _quantiles(sigmas[trusted], block_of, len(blocks), typical) / QUANTILE_BIAS
    return blocks, noise, normals[trusted]


def _quantiles(values: Floats, groups: np.ndarray, count: int, default: float) -> Floats:
    sizes = np.bincount(groups, minlength=count)
    ordered = np.append(values[np.lexsort((values, groups))], default)
    return ordered[np.where(sizes >= 3, np.cumsum(sizes) - sizes + (QUANTILE * sizes).astype(int), -1)]


@parallel_kernel
def _probe_all(tree: Tree, points: Floats, probes: Ints, sigmas: Floats, normals: Floats, thin: Ints) -> None:
    for i in prange(len(probes)):
        sigma, normal, is_thin = _probe(tree.parent, tree.start, tree.stop, points, probes[i])
        sigmas[i], thin[i] = sigma, is_thin
        set_row(normals, i, normal)


@kernel
def _probe(parent: Ints, start: Ints, stop: Ints, points: Floats, node: int) -> tuple[float, Vector, bool]:
    first = 0.0
    for widening in range(_WIDENINGS):
        total = stop[node] - start[node]
        count = min(total, PROBE_POINTS)
        sample = table(ROWS, count)
        for i in range(count):
            put(sample, i, row(points, start[node] + spread_index(i, count, total)), ZERO, 1.0, 0)
        center, frame, spread = principal_axes(sample)
        weights = filled(count, 1.0)
        heights = fit_paraboloid(sample, center, frame, weights)[1]
        limit, kept = 2.8 * robust_sigma(heights), 0.0
        for i in range(count):
            weights[i] = abs(heights[i]) <= limit
            kept += weights[i]
        if kept < count:
            heights = fit_paraboloid(sample, center, frame, weights)[1]
        sigma = robust_sigma(heights) * np.sqrt(kept / max(kept - TERMS, 1.0))
        if kept >= 2 * TERMS and sigma < THIN * spread[1] and spread[1] > 0.2 * spread[0]:
            return sigma, frame[2], True
        first = first if widening else sigma
        node = parent[node]
    return first, ZERO, False
