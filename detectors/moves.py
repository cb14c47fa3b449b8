"""Moves that improve a segmentation: refit, retype, merge, dissolve and split."""

import math

import numpy as np

from .compiled import kernel
from .connectivity import components, contacts
from .fitting import refine
from .flooding import FREE, draw
from .regions import Region, Segmentation
from .samples import PRECISION, principal_axes, position, size, rough_normal
from .selection import PRICES, allows, choose, explains, cost
from .shapes.kinds import FREEDOM, distance, normal, residuals
from .shapes.shape import PLANE, TORUS, load
from .solvers import filled
from .vectors import dot, row


def is_sound(seg, region, members):
    shape = region.shape
    if len(members) < 6 + 2 * FREEDOM[shape.kind] or region.scatter > 1.7 * seg.rules.warp:
        return False
    sample = draw(seg.cloud, members, 128)
    sigma = max(region.scatter, seg.rules.least_scatter) / sample[PRECISION].mean()
    spread = principal_axes(sample)[2]
    if spread[1] < 2 * sigma:
        return False
    # the tighter the fit, the fewer points rule out chance
    if (len(members) - FREEDOM[shape.kind]) * math.log(spread[1] / (1.5 * sigma)) < 50:
        return False
    return shape.kind == PLANE or (shape.form if shape.kind == TORUS else shape.radius) > 3 * sigma


def refit(seg, most=1024):
    kept = []
    for region, members in zip(seg.regions, seg.members()):
        if len(members) >= 10:
            sample = draw(seg.cloud, members, most)
            shape, region.scatter = refine(region.shape, sample, 4)
            if not allows(seg.rules, shape) or not 0.8 * len(members) < region.chosen_from < 1.25 * len(members):
                shape, region.scatter, region.runner_up = choose(sample, shape, seg.rules)
                region.chosen_from = len(members)
            region.shape = shape
        kept.append(is_sound(seg, region, members))
    seg.keep(kept)


@kernel
def smooth_contacts(cloud, shapes, found):
    out = filled(len(found), 0.0)
    for i in range(len(found)):
        a, b, center = load(shapes, found[i, 0]), load(shapes, found[i, 1]), row(cloud.centers, found[i, 2])
        out[i] = abs(dot(normal(a, center), normal(b, center))) > 0.9 and abs(abs(distance(a, center)) - abs(distance(b, center))) < cloud.reach[found[i, 2]]
    return out


def neighbours(seg):
    found = contacts(seg.cloud, seg.claims.owner)
    smooth = smooth_contacts(seg.cloud, seg.shape_table(), found)
    n = len(seg.regions)
    keys, inverse, counts = np.unique(found[:, 0].astype(np.int64) * n + found[:, 1], return_inverse=True, return_counts=True)
    return [(*divmod(k, n), c, s) for k, c, s in zip(keys.tolist(), counts.tolist(), np.bincount(inverse, smooth).tolist())]


def joined(seg, a, b, members_a, members_b):
    """a is larger"""
    cloud, rules = seg.cloud, seg.rules
    sa, sb = draw(cloud, members_a, 200), draw(cloud, members_b, 200)
    both = np.concatenate([sa, draw(cloud, members_b, max(30, 200 * len(members_b) // len(members_a)))], axis=1)
    def good(shape):
        saved = (PRICES[a.shape.kind] + PRICES[b.shape.kind] + 30 - PRICES[shape.kind])
        return allows(rules, shape) and explains(shape, b.shape, sb, b.scatter, saved, rules) and explains(shape, a.shape, sa, a.scatter, saved, rules)
    if good(a.shape):
        return a
    shape, scatter = refine(a.shape, both, 6)
    if good(shape):
        return Region(shape, scatter)
    if len(members_b) * 20 < len(members_a):
        return None
    shape, scatter, _ = choose(both, shape, rules)
    if good(shape):
        return Region(shape, scatter)
    return None


def merge(seg, pairs):
    members = seg.members()
    label = list(range(len(members)))
    def root(i):
        while label[i] != i:
            i = label[i]
        return i
    refused = set()
    for a, b, count, smooth in sorted(pairs, key=lambda p: -p[3]):
        a, b = root(a), root(b)
        if a == b or smooth < 0.5 * count:
            continue
        if len(members[a]) < len(members[b]):
            a, b = b, a
        key = (a, b, len(members[a]), len(members[b]))
        if key in refused:
            continue
        region = joined(seg, seg.regions[a], seg.regions[b], members[a], members[b])
        if region:
            seg.regions[a], label[b], members[a] = region, a, np.concatenate([members[a], members[b]])
        else:
            refused.add(key)
    roots = [i for i in range(len(label)) if label[i] == i]
    place = {r: i for i, r in enumerate(roots)}
    seg.renumber([place[root(i)] for i in range(len(label))], [seg.regions[r] for r in roots])


def dissolve(seg, pairs):
    members = seg.members()
    around = [[] for _ in members]
    for a, b, _, _ in pairs:
        around[a].append(b)
        around[b].append(a)
    kept = [True] * len(members)
    for label in sorted(range(len(members)), key=lambda i: len(members[i])):
        others = [o for o in around[label] if kept[o]]
        if not others or not len(members[label]):
            continue
        region = seg.regions[label]
        sample = draw(seg.cloud, members[label], 200)
        best = np.abs([residuals(seg.regions[o].shape, sample) for o in others]).min(axis=0)
        sigma = seg.band(region.scatter) / 3
        gain = (cost(best, sigma) - cost(residuals(region.shape, sample), sigma)) / sample.shape[1]
        if gain < 1.5 + (PRICES[region.shape.kind] + 30) / len(members[label]):
            kept[label] = False
    seg.keep(kept)


def split(seg):
    owner = seg.claims.owner
    component = components(seg.cloud, owner)
    sizes = np.bincount(component + 1)
    large = np.flatnonzero(sizes[1:] >= 10)
    labels = np.full(len(sizes), FREE, np.int32)
    labels[large] = np.arange(len(large))
    old = np.empty(len(sizes), np.int32)
    old[component] = owner
    owner[:] = labels[component]
    seg.regions = [Region(**vars(seg.regions[o])) for o in old[large].tolist()]


def improve(seg):
    seg.relabel()
    refit(seg)
    merge(seg, neighbours(seg))
    dissolve(seg, neighbours(seg))
    seg.relabel()
    split(seg)
    refit(seg)
