"""Segment, then fit (Rusu and others 2009): remove the supporting planes, cluster what is left, and fit each cluster.

A cluster that is not one surface is treated like the scene: its best-supported shapes are removed, and it falls apart.
"""

from typing import Any

import numpy as np

from ...progress import Progress
from ..arrays import Ints
from ..flooding import draw
from ..regions import Segmentation
from ..seeds import FEWEST_POINTS, seed_at
from ..selection import choose, misfit
from ..shapes import plane
from .extraction import Extraction

_SUPPORT_SHARE = 0.02  # of the cloud: the least that a supporting plane holds
_SUPPORT_TRIALS = 100
_PASSES = 2  # the second opens again what a poor candidate has closed
_DEPTH = 3  # how often clusters are divided in a pass
_BUDGET = 400  # trials at one depth, which the largest clusters get first
_SAMPLE_POINTS = 256


def propose(segmentation: Segmentation, order: Ints, options: dict[str, Any], progress: Progress) -> None:
    random = np.random.default_rng(options["seed"])
    progress(0.0, "Removing supporting planes")
    supports = Extraction(segmentation, retype=False)
    everything = supports.open_points()
    _take_best(supports, everything, random.choice(everything, _SUPPORT_TRIALS), _SUPPORT_SHARE * len(everything))
    for done in range(_PASSES):
        progress((done + 1) / (_PASSES + 1), "Fitting clusters")
        segmentation.relabel()
        extraction = Extraction(segmentation, retype=True)
        for _ in range(_DEPTH):
            _fit_clusters(extraction, random)


def _fit_clusters(extraction: Extraction, random: np.random.Generator) -> None:
    budget = _BUDGET
    for cluster in extraction.clusters():
        if budget <= 0:
            return
        budget -= 1
        if not _take_whole(extraction, cluster):
            trials = min(round(np.sqrt(len(cluster)) / 3), _BUDGET // 4)
            _take_best(extraction, cluster, random.choice(cluster, trials), FEWEST_POINTS)
            budget -= trials


def _take_whole(extraction: Extraction, cluster: Ints) -> bool:
    """Whether the cluster was one surface."""
    cloud, trust = extraction.segmentation.cloud, extraction.segmentation.trust
    sample = draw(cloud, cluster, _SAMPLE_POINTS // 2)
    shape, scatter, _ = choose(sample, plane.estimate(sample), trust.warp)
    return scatter <= 1.3 * trust.scatter and extraction.take(shape, cluster[len(cluster) // 2])


def _take_best(extraction: Extraction, cluster: Ints, seeds: Ints, least: float) -> None:
    """Sample consensus: fit a shape round each seed, and take them in the order in which the cluster bears them out."""
    segmentation = extraction.segmentation
    cloud = segmentation.cloud
    sample = draw(cloud, cluster, _SAMPLE_POINTS)
    fits = [(seed, seed_at(segmentation, cloud.cell_of[seed].item(), extraction.retype)) for seed in seeds.tolist()]
    shapes = {seed: region.shape for seed, region in fits if region}
    for seed in sorted(shapes, key=lambda seed: misfit(shapes[seed], sample, segmentation.trust.scatter)):
        extraction.take(shapes[seed], seed, least)
