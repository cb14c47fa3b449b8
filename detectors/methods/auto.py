"""The default detector."""

import math

import numpy as np

from ..fitting import refine
from ..flooding import FREE, draw, flood, patch
from ..regions import Region, Segmentation
from ..samples import principal_axes, PRECISION
from ..seeds import consensus_plane, inliers, one_sheet
from ..selection import choose, allows, cost
from ..shapes import plane
from ..shapes.kinds import FREEDOM, residuals
from ..shapes.shape import PLANE
from .. import moves
import collections
STATS = collections.Counter()


def start(seg, cell, curved):
    cloud, rules = seg.cloud, seg.rules
    sample = patch(cloud, seg.claims, cell, 48)
    n = sample.shape[1]
    if n < 10:
        return None
    limit = 1.5 * rules.warp
    shape, scatter = refine(plane.estimate(sample), sample, 3)
    if scatter <= limit and allows(rules, shape):
        return shape, scatter
    if curved:
        STATS['seedchoose'] += 1
        shape, scatter, _ = choose(sample, shape, rules)
        if scatter <= limit:
            return shape, scatter
    shape, _ = consensus_plane(sample, rules.warp)
    own = inliers(shape, sample, 2.5 * rules.warp)
    if own.shape[1] >= max(10, 0.4 * n) and allows(rules, shape):
        return refine(shape, own, 3)
    if curved and n > 30:
        sample = patch(cloud, seg.claims, cell, 22)
        shape, scatter, _ = choose(sample, shape, rules)
        if scatter <= limit:
            return shape, scatter
    return None


def grow(seg, cell, shape, scatter, largest=10**9):
    cloud, rules, claims = seg.cloud, seg.rules, seg.claims
    most, before, chosen_from, runner_up = 120, 0, 0, -1
    scatter = max(scatter, 0.3)
    for _ in range(24):
        STATS['flood'] += 1
        count, misses = flood(cloud, claims, shape, seg.band(scatter), cell, most)
        if count < 10:
            return None
        stalled = count < most and count < 1.1 * before
        if (stalled and count < 1.3 * chosen_from) or count > largest:
            break
        sample = draw(cloud, claims.members[:count], 256)
        shape, scatter = refine(shape, sample, 4)
        if stalled or (scatter > 1.25 * rules.warp and count > 2 * chosen_from):
            STATS['choose'] += 1
            shape, scatter, runner_up = choose(sample, shape, rules)
            chosen_from = count
            if scatter == math.inf:
                return None
        sheet, sheet_scatter = one_sheet(shape, scatter, sample)
        if sheet_scatter < scatter:
            shape, scatter, count, chosen_from = sheet, sheet_scatter, count // 4, 0
        before, most = count, max(most, 3 * count)
    else:
        count, misses = flood(cloud, claims, shape, seg.band(scatter), cell, most)
    return Region(shape, scatter, runner_up, chosen_from), claims.members[:count], misses


def sweep(seg, order):
    cloud, owner = seg.cloud, seg.claims.owner
    tried = np.zeros(len(cloud.centers) + 1, bool)
    sizes = np.diff(cloud.start)
    free = np.add.reduceat(owner == FREE, cloud.start[:-1], dtype=np.int32)
    failures = 0
    while len(order):
        order = order[(free[order] >= np.maximum(3, 0.25 * sizes[order])) & ~tried[order]]
        batch, order = order[:64], order[64:]
        for cell in batch.tolist():
            if tried[cell] or free[cell] < max(3, 0.25 * sizes[cell]):
                continue
            STATS['seed'] += 1
            seed = start(seg, cell, failures < 100)
            found = seed and grow(seg, cell, *seed)
            if found and found[2] < 0.4 * len(found[1]) and moves.is_sound(seg, found[0], found[1]):
                seg.add(found[0], found[1])
                np.subtract.at(free, cloud.cell_of[found[1]], np.int32(1))
                failures = failures * 0.9
            else:
                failures += 1
                tried[cloud.links[cell, :4]] = True
                if found:
                    STATS['unsound'] += 1
                    tried[cloud.cell_of[found[1]]] = True
                if failures > 400:
                    return


def measure_warp(seg, order):
    cloud = seg.cloud
    pilot = Segmentation(cloud, seg.rules._replace(warp=3.0, kinds=31, min_radius=0.0, max_radius=math.inf), seg.claims, False)
    pilot.band = lambda s: 3.0 * max(min(1.2 * s, 5.0), seg.rules.least_scatter)
    found = []
    good = np.sort(order[: len(order) // 3 + 1])
    for cell in good[np.linspace(0, len(good) - 1, 12).astype(int)].tolist():
        if seg.claims.owner[cloud.start[cell]] != FREE:
            continue
        seed = start(pilot, cell, True)
        grown = seed and grow(pilot, cell, *seed)
        if grown:
            pilot.add(grown[0], grown[1])
            found.append((grown[0].scatter, len(grown[1])))
    seg.claims.owner[:] = FREE
    STATS['pilot'] = [(round(a, 2), b) for a, b in found]
    if not found:
        return 1.0
    scatters, weights = np.array(sorted(found)).T
    return float(scatters[np.searchsorted(np.cumsum(weights), weights.sum() / 2)])


def propose(seg, seed):
    cloud = seg.cloud
    order = np.argsort(np.maximum(cloud.roughness, 0.7 * cloud.noise) / cloud.noise + 5 * cloud.roughness / cloud.reach, kind="stable").astype(np.int32)
    warp = measure_warp(seg, order)
    STATS['warp'] = warp
    if warp < 0.4:
        cloud.noise[:] = np.minimum(cloud.noise, np.maximum(2 * warp * np.median(cloud.noise), 0.003 * cloud.spacing))
    seg.rules = seg.rules._replace(warp=min(max(warp, 1.0), 5.0))
    sweep(seg, order)
    moves.improve(seg)
    sweep(seg, order)
    moves.improve(seg)
