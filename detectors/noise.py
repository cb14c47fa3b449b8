"""How far points scatter about their surface, place by place.

A probe is a node of the tree. It fits a paraboloid, and widens until the patch is thin enough to be a surface.
Probes on edges read too high, so each block of the tree takes a low quantile of its own.
"""

from typing import NamedTuple

import numpy as np
from numba import prange

from .arrays import Flags, Floats, Ints, signed
from .compiled import kernel, parallel_kernel
from .paraboloid import TERMS, fit_paraboloid
from .samples import ROWS, principal_axes, put, spread_index
from .solvers import filled, robust_sigma, table
from .tree import Tree, leaves_where
from .vectors import TINY, ZERO, row, set_row

PROBE_POINTS = 48
MOST_PROBES = 4000
BLOCK_POINTS = 1500
QUANTILE, QUANTILE_BIAS = 0.3, 0.89  # what that quantile of the probes reads under Gaussian noise of 1
THIN = 0.22  # of a surface patch: its scatter over its narrower spread
MOST_OVER_TYPICAL = 6.0  # anything rougher than this is clutter, not a noisy surface
_WIDENINGS = 6


class Probes(NamedTuple):
    nodes: Ints
    centers: Floats
    widths: Floats
    sigmas: Floats
    normals: Floats
    thin: Flags  # whether it found a surface, so that its sigma and normal mean something


def probe(tree: Tree, points: Floats) -> Probes:
    """Fit a paraboloid to each small node, or to a part of them in a large cloud."""
    counts = tree.stop - tree.start
    nodes = leaves_where(tree, counts <= PROBE_POINTS)
    if len(nodes) > 50:
        nodes = nodes[counts[nodes] >= min(PROBE_POINTS // 3, np.median(counts[nodes]))]
    nodes = nodes[:: len(nodes) // MOST_PROBES + 1].copy()
    centers, normals = np.empty((2, len(nodes), 3))
    probes = Probes(
        nodes, centers, tree.width[nodes], np.full(len(nodes), -np.inf), normals, np.empty(len(nodes), bool)
    )
    _probe_all(tree, points, probes, -1.0)
    return probes


def widen_terraces(tree: Tree, points: Floats, probes: Probes) -> None:
    """Where most probes see noise, one that sees none lies on a single step of rounded values."""
    if probes.thin.any():
        typical = np.median((probes.sigmas / np.maximum(probes.widths, TINY))[probes.thin])
        if typical > 0.002:
            _probe_all(tree, points, probes, 0.1 * float(np.median(probes.sigmas[probes.thin])))


def by_node(tree: Tree, probes: Probes, rounding: Floats) -> tuple[Floats, Floats]:
    """The noise round each node of the tree, and the part of it that `rounding` at the probes accounts for."""
    starts = tree.start[leaves_where(tree, tree.stop - tree.start <= BLOCK_POINTS)]
    block_of_probe = np.searchsorted(starts, tree.start[probes.nodes], side="right") - 1
    trusted = probes.thin if probes.thin.any() else ~probes.thin
    sigmas = probes.sigmas[trusted] / QUANTILE_BIAS
    noise = _quantiles(sigmas, block_of_probe[trusted], len(starts), float(np.quantile(sigmas, QUANTILE)))
    at_probes = noise[block_of_probe[trusted]]
    seen = at_probes[at_probes > 1e-4 * probes.widths[trusted]]  # exact surfaces say nothing about the others
    noise = np.minimum(noise, MOST_OVER_TYPICAL * np.median(seen if len(seen) else at_probes))
    floor = _quantiles(rounding, block_of_probe, len(starts), float(np.median(rounding)), 0.7)
    block_of_node = np.searchsorted(starts, tree.start, side="right") - 1
    return np.maximum(noise, floor)[block_of_node], floor[block_of_node]


def _quantiles(values: Floats, groups: np.ndarray, count: int, default: float, share: float = QUANTILE) -> Floats:
    sizes = np.bincount(groups, minlength=count)
    ordered = np.append(values[np.lexsort((values, groups))], default)
    return ordered[np.where(sizes >= 3, np.cumsum(sizes) - sizes + (share * sizes).astype(int), -1)]


@parallel_kernel
def _probe_all(tree: Tree, points: Floats, probes: Probes, least: float) -> None:
    for i in prange(len(probes.nodes)):
        if probes.sigmas[i] <= least:
            _probe(tree, points, probes, signed(i), least)


@kernel
def _probe(tree: Tree, points: Floats, probes: Probes, slot: int, least: float) -> None:
    node = probes.nodes[slot]
    for widening in range(_WIDENINGS):
        total = tree.stop[node] - tree.start[node]
        count = min(total, PROBE_POINTS)
        sample = table(ROWS, count)
        for i in range(count):
            put(sample, i, row(points, tree.start[node] + spread_index(i, count, total)), ZERO, 1.0, 0.0)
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
        thin = kept >= 2 * TERMS and sigma < THIN * spread[1] and spread[1] > 0.2 * spread[0]
        thin &= sigma > least or least < 0
        if thin or (least < 0 and not widening):
            probes.sigmas[slot], probes.thin[slot] = sigma, thin
            set_row(probes.centers, slot, center)
            set_row(probes.normals, slot, frame[2])
        if thin:
            return
        node = tree.parent[node]
