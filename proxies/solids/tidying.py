"""Labels fit for trimming: no specks, no ragged borders, and one label for one surface."""

import numpy as np

from ...detectors.arrays import Floats, Ints
from ...detectors.grouping import members_by_label
from .layout import patches_of
from .skin import FREE_FORM, Skin

UNKNOWN = -2
_SMOOTHING_ROUNDS = 3
_SPECK = 12.0  # the area of a patch that is too small to believe, in squared slacks
_MAIN_PATCH = 0.3  # of its label's area


def unite_equal_surfaces(skin: Skin, tolerance: float) -> None:
    """Neighbours on one surface could never be trimmed against each other. The larger takes the other's triangles."""
    count = len(skin.surfaces)
    members = members_by_label(skin.labels, count)
    areas = [skin.areas[own].sum() for own in members]
    edges = np.flatnonzero(skin.twins >= 0)
    pairs = skin.labels[[edges // 3, skin.twins[edges] // 3]]
    taker = np.arange(count + 1)
    taker[FREE_FORM] = FREE_FORM
    neighbours = np.unique(pairs[:, (pairs[0] < pairs[1]) & (pairs[0] >= 0)], axis=1).T.tolist()
    for pair in sorted(neighbours, key=lambda pair: -max(areas[pair[0]], areas[pair[1]])):
        small, large = sorted(taker[pair].tolist(), key=areas.__getitem__)
        own = members[small]
        points = skin.surfaces[small].projected(skin.points[skin.triangles[own[:: len(own) // 50 + 1]].ravel()])
        distances, normals = skin.surfaces[large].slopes(points)
        cosines = np.abs((normals * skin.surfaces[small].slopes(points)[1]).sum(axis=1))
        if np.abs(distances).max() < tolerance / 2 and cosines.min() > 0.998:
            taker[taker == small] = large
    skin.labels[:] = taker[skin.labels]


def tidy(skin: Skin) -> None:
    """For a skin of many small triangles, whose labels come from noisy points."""
    for _ in range(2):
        _smooth(skin)
        before = skin.labels.copy()
        specks = np.flatnonzero(_specks(skin))
        skin.labels[specks] = UNKNOWN
        spread_labels(skin, specks, skin.slack)
        np.copyto(skin.labels, FREE_FORM, where=skin.labels == UNKNOWN)
        if np.array_equal(before, skin.labels):
            break


def spread_labels(skin: Skin, front: Ints, reach: float) -> None:
    """Into these unknown triangles from their neighbours, as far as the neighbours' surfaces stay within reach."""
    across = skin.neighbours
    while len(front):
        offers = skin.labels[across[front]]
        costs = _distances(skin, np.repeat(front, 3), offers.ravel()).reshape(-1, 3)
        taken = costs.min(axis=1) < reach
        skin.labels[front[taken]] = offers[taken, costs[taken].argmin(axis=1)]
        front = np.unique(across[front[taken]])
        front = front[skin.labels[front] == UNKNOWN]


def _distances(skin: Skin, triangles: Ints, labels: Ints) -> Floats:
    distances = np.full(len(labels), np.inf)
    for label in np.unique(labels[labels >= 0]).tolist():
        own = np.flatnonzero(labels == label)
        distances[own] = np.abs(skin.surfaces[label].slopes(skin.centers[triangles[own]])[0])
    return distances


def _smooth(skin: Skin) -> None:
    """A triangle between two of another label takes that label, if that surface is near."""
    for _ in range(_SMOOTHING_ROUNDS):
        a, b, c = skin.labels[skin.neighbours.T]
        common = np.where(b == c, b, a)
        moved = np.flatnonzero(((a == b) | (b == c) | (a == c)) & (common != skin.labels))
        moved = moved[(common[moved] == FREE_FORM) | (_distances(skin, moved, common[moved]) < skin.slack)]
        skin.labels[moved] = common[moved]


def _specks(skin: Skin) -> np.ndarray:
    patch_of = patches_of(skin.labels, skin.twins)
    areas, of_label = np.bincount(patch_of, skin.areas), np.bincount(skin.labels + 1, skin.areas)
    is_main = (skin.labels >= 0) & (areas[patch_of] > _MAIN_PATCH * of_label[skin.labels + 1])
    return (areas[patch_of] < _SPECK * skin.slack**2) & ~is_main
