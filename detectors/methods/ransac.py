"""Efficient RANSAC (Schnabel, Wahl and Klein 2007).

Shapes are drawn from a few nearby points, scored on ever larger subsets, and the best is taken once it is unlikely
that a larger one has been missed. Its tolerance and gaps come from the cloud's measured noise and spacing.
"""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from ...progress import Progress
from ..arrays import Floats, Ints
from ..cloud import Cloud
from ..compiled import kernel, lean_kernel
from ..flooding import draw
from ..regions import Segmentation
from ..samples import PRECISION, Sample, position, rough_normal, size
from ..seeds import FEWEST_POINTS
from ..shapes import axes, cone, cylinder, plane, sphere, torus
from ..shapes.kinds import distance, is_proper, normal
from ..shapes.shape import KIND_COUNT, ROW_WIDTH, Shape, load, shape_in, store
from ..vectors import dot
from .extraction import Extraction

_DRAWN_POINTS = 6  # the fewest whose normals fix a torus's axis, and one to check it
_DRAWS = 400  # in each round
_SUBSETS = ((512, 200), (4096, 40))  # points scored, and candidates kept after it
_MISS_CHANCE = 0.01
_SMALLEST_SHARE = 0.0005  # of the cloud: the search ends when it would have found a surface of this size
_ALIGNED = math.cos(math.radians(25))


@dataclass
class _Pool:
    """Candidates, one a row, and the point that each was drawn at."""

    shapes: Floats
    points: Ints

    def only(self, rows: np.ndarray) -> "_Pool":
        return _Pool(self.shapes[rows], self.points[rows])


def propose(segmentation: Segmentation, order: Ints, options: dict[str, Any], progress: Progress) -> None:
    cloud, extraction = segmentation.cloud, Extraction(segmentation, retype=True)
    random = np.random.default_rng(options["seed"])
    smallest = max(2 * FEWEST_POINTS, _SMALLEST_SHARE * len(cloud.points))
    pool = _Pool(np.empty((0, ROW_WIDTH)), np.empty(0, np.int32))
    draws = 0.0
    while len(free := extraction.open_points()) >= smallest:
        progress(1 - len(free) / len(cloud.points), "Drawing shapes")
        fresh = _draw_candidates(cloud, free, random, extraction.band)
        pool = pool.only(extraction.open[pool.points])
        pool = _Pool(np.vstack([pool.shapes, fresh.shapes]), np.append(pool.points, fresh.points))
        pool, draws = _best_first(cloud, pool, free, random, extraction.band), draws + _DRAWS
        least = max(_surely_found(len(free), draws), smallest)
        for row, point in enumerate(pool.points.tolist()):
            extraction.take(shape_in(pool.shapes, row), point, least)
        left = np.count_nonzero(extraction.open)
        if left == len(free) and least == smallest:
            return
        draws *= left / len(free)  # those made at the points now taken say nothing about the rest


def _levels(count: int) -> int:
    return max(math.ceil(math.log2(count / 32) / 2), 1)


def _surely_found(free: int, draws: float) -> float:
    """The size of a surface that so many draws miss only by _MISS_CHANCE, if half of one level's draws suit it."""
    return -math.log(_MISS_CHANCE) * free * _levels(free) * 2 / draws


def _draw_candidates(cloud: Cloud, free: Ints, random: np.random.Generator, band: float) -> _Pool:
    """Points are in the order of the tree, so a window of them stands for an octree cell of some level."""
    firsts = random.integers(len(free), size=(_DRAWS, 1))
    windows = 48 * 4 ** random.integers(_levels(len(free)), size=(_DRAWS, 1))
    starts = np.clip(firsts - windows // 2, 0, np.maximum(len(free) - windows, 0))
    others = starts + random.integers(np.minimum(windows, len(free)), size=(_DRAWS, _DRAWN_POINTS - 1))
    drawn = free[np.hstack([firsts, others])]
    shapes, valid = np.empty((_DRAWS * KIND_COUNT, ROW_WIDTH)), np.zeros(_DRAWS * KIND_COUNT, bool)
    _construct(cloud, drawn, band, shapes, valid)
    return _Pool(shapes, np.repeat(drawn[:, 0], KIND_COUNT)).only(valid)


@kernel
def _construct(cloud: Cloud, drawn: Ints, band: float, shapes: Floats, valid: np.ndarray) -> None:
    """Each draw gives a shape of every kind, up to the first that all its points and normals agree with."""
    for i in range(len(drawn)):
        sample = draw(cloud, drawn[i], _DRAWN_POINTS)
        straight, revolved = axes.across_normals(sample), axes.met_by_normals(sample)
        origin = axes.located_by_normals(sample, revolved)
        for shape in (
            plane.estimate(sample),
            cylinder.about(sample, axes.located_by_normals(sample, straight), straight),
            sphere.estimate(sample),
            cone.about(sample, origin, revolved),
            torus.about(sample, origin, revolved),
        ):
            store(shapes, i * KIND_COUNT + shape.kind, shape)
            valid[i * KIND_COUNT + shape.kind] = is_proper(shape) and _score(shape, sample, 2 * band) == _DRAWN_POINTS


@lean_kernel
def _score(shape: Shape, sample: Sample, band: float) -> int:
    count = 0
    for i in range(size(sample)):
        point = position(sample, i)
        close = abs(distance(shape, point)) * sample[PRECISION, i] <= band
        count += close & (abs(dot(normal(shape, point), rough_normal(sample, i))) >= _ALIGNED)
    return count


@lean_kernel
def _score_all(shapes: Floats, sample: Sample, band: float, scores: Floats) -> None:
    for i in range(len(shapes)):
        scores[i] = _score(load(shapes, i), sample, band)


def _best_first(cloud: Cloud, pool: _Pool, free: Ints, random: np.random.Generator, band: float) -> _Pool:
    for count, kept in _SUBSETS:
        scores = np.empty(len(pool.points))
        _score_all(pool.shapes, draw(cloud, random.choice(free, count), count), band, scores)
        pool = pool.only(np.argsort(-scores, kind="stable")[:kept])
    return pool
