"""A scan as evenly spread discs, free of its noise and its strays."""

import math
from dataclasses import dataclass

import numpy as np
from scipy.spatial import KDTree

from ....detectors.arrays import Floats, Ints
from ....detectors.grouping import members_by_label
from ....detectors.shapes.surface import Surface
from ..skin import FREE_FORM

_MOST_POINTS, _CELLS_ON_THE_SURFACE = 400_000, 50_000
NEIGHBOURS = 12
_FREE_NEIGHBOURS = 20
_SPARSEST = 2.0  # times the typical reach of a neighbourhood: points farther apart are strays
_THICKEST = 0.4  # of a neighbourhood's width
_FEWEST_SOUND = 0.25  # in a volume of noise, about half this share of neighbourhoods are flat by chance


@dataclass
class Surfels:
    points: Floats
    normals: Floats
    labels: Ints
    rows: Ints  # of the input
    areas: Floats
    neighbours: Ints  # (n, NEIGHBOURS)
    tree: KDTree
    spacing: float


def surfels_of(points: Floats, labels: Ints, surfaces: list[Surface], noise: float) -> Surfels | None:
    rows = np.flatnonzero(np.isfinite(points).all(axis=1))
    if len(rows) > _MOST_POINTS:
        rows = np.sort(np.random.default_rng(0).choice(rows, _MOST_POINTS, replace=False))
    if len(rows) <= 2 * _FREE_NEIGHBOURS:
        return None
    points, labels = points[rows], labels[rows]
    tree = _tree(points)
    # A neighbourhood of this many points is wide beside noise, and beside repeated points.
    probes = np.flatnonzero(labels >= 0) if np.mean(labels >= 0) > 0.2 else np.arange(len(rows))
    reaches = tree.query(points[probes[:: len(probes) // 2000 + 1]], [2 * _FREE_NEIGHBOURS])[0]
    area = (
        math.pi * np.square(reaches.clip(max=np.quantile(reaches, 0.95))).mean() * len(probes) / (2 * _FREE_NEIGHBOURS)
    )
    if not area:
        return None
    spacing = max(math.sqrt(area / min(len(probes), _CELLS_ON_THE_SURFACE)), 1.5 * noise)
    kept = _one_in_each_cell(points, spacing)
    places, normals = np.empty((len(kept), 3)), np.empty((len(kept), 3))
    for surface, members in zip(surfaces, members_by_label(labels[kept], len(surfaces)), strict=True):
        own = points[kept[members]]
        places[members] = own if surface.has_left(own) else surface.projected(own)
        normals[members] = surface.slopes(own)[1]
    free = np.flatnonzero(labels[kept] == FREE_FORM)
    places[free], normals[free] = _free_form(
        tree, labels, kept[free], _SPARSEST * np.quantile(reaches, 0.75) / math.sqrt(2)
    )
    sound = np.isfinite(normals).all(axis=1)
    if np.count_nonzero(sound) <= max(NEIGHBOURS, _FEWEST_SOUND * len(sound)):
        return None
    places, normals, kept, tree = places[sound], normals[sound], kept[sound], _tree(places[sound])
    distances, neighbours = tree.query(places, NEIGHBOURS + 1, workers=-1)
    areas = math.pi * distances[:, -1] ** 2 / (NEIGHBOURS + 0.5)
    areas = areas.clip(max=4 * np.quantile(areas, 0.9))
    return Surfels(places, normals, labels[kept], rows[kept], areas, neighbours[:, 1:], tree, spacing)


def _tree(points: Floats) -> KDTree:
    return KDTree(points, balanced_tree=False, compact_nodes=False)


def _one_in_each_cell(points: Floats, width: float) -> np.ndarray:
    cells = np.floor((points - np.median(points[::100], axis=0)) / width).clip(-(2**19), 2**19).astype(np.int64)
    return np.unique(cells @ (1 << 42, 1 << 21, 1), return_index=True)[1]


def _free_form(tree: KDTree, labels: Ints, rows: np.ndarray, reach: float) -> tuple[Floats, Floats]:
    """Unlabelled points on the planes of their neighbourhoods. The normal of a stray is NaN."""
    distances, near = tree.query(tree.data[rows], _FREE_NEIGHBOURS, workers=-1)
    middles = tree.data[near].mean(axis=1)
    offsets = tree.data[near] - middles[:, None]
    spreads, axes = np.linalg.eigh(offsets.transpose(0, 2, 1) @ offsets)
    normals, points = axes[:, :, 0], tree.data[rows]
    strays = (
        (distances[:, -1] > reach) | (spreads[:, 0] > _THICKEST * spreads[:, 1]) | ((labels[near] >= 0).mean(1) > 0.6)
    )
    heights = ((points - middles) * normals).sum(axis=1, keepdims=True)
    return points - heights * normals, np.where(strays[:, None], np.nan, normals)
