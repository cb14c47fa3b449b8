"""Hough transforms: kernel-based for planes (Limberger and Oliveira 2015), in two stages for cylinders (Rabbani 2005).

Small faces are outvoted, or share a cluster with a neighbour, so the vote is repeated among the points that are left.
"""

from itertools import product
from typing import Any

import numpy as np

from ...progress import Progress
from ..arrays import Floats, Ints
from ..cloud import Cloud
from ..fitting import refine
from ..flooding import draw
from ..grouping import members_by_label
from ..regions import Segmentation
from ..seeds import FEWEST_POINTS
from ..shapes.shape import CYLINDER, PLANE, Shape
from ..vectors import frame_about
from .directions import Ball, principal_directions
from .extraction import Extraction
from .flats import Flats, flat_clusters

_ROUNDS = 3
_BALL = Ball(30)
_OFFSET_STEP = 0.02  # of the plane's distance from the origin, in working units
_AROUND = np.array(list(product((0, -1, 1), repeat=3)))  # a bin, then its neighbours
_MOST_PLANES, _MOST_CYLINDERS = 1000, 80  # peaks tried in one round
_POINTS_FOR_RETRY = 4000  # a cluster may lose one more vote for so many points: other voters can find another peak
_VOTERS = 200
_RADII = np.geomspace(0.02, 2, 48)  # as shares of the width of the voters' projection
_CIRCLE_STEP = 0.15  # of the radius: the width of a bin of centres


def propose(segmentation: Segmentation, order: Ints, options: dict[str, Any], progress: Progress) -> None:
    for done in range(_ROUNDS):
        progress(done / _ROUNDS, "Voting for planes")
        _take_planes(Extraction(segmentation, retype=False))
        segmentation.relabel()
        if done < _ROUNDS - 1:
            progress((done + 0.5) / _ROUNDS, "Voting for cylinders")
            _take_cylinders(Extraction(segmentation, retype=True), np.random.default_rng([options["seed"], done]))


def _take_planes(extraction: Extraction) -> None:
    segmentation = extraction.segmentation
    flats = flat_clusters(segmentation.cloud, extraction.open_points(), segmentation.trust.scatter)
    for voters in _plane_peaks(flats)[:_MOST_PLANES]:
        if len(waiting := voters[extraction.open[flats.seed[voters]]]):
            extraction.take_all(_plane_of(flats, waiting), flats.seed[waiting])


def _plane_peaks(flats: Flats) -> list[Ints]:
    """The clusters under each peak of the accumulator: the highest peak first, and in each the largest cluster."""
    if not len(flats.mass):
        return []
    bins, votes = _kernel_votes(flats)
    places = np.unique(bins, return_inverse=True)[1].reshape(bins.shape)  # only bins that get a vote are stored
    heights = np.bincount(places.ravel(), votes.ravel())
    uphill = np.arange(len(heights))
    uphill[places[:, 0]] = places[np.arange(len(places)), heights[places].argmax(axis=1)]
    for _ in range(3):
        uphill = uphill[uphill]
    peaks, peak_of = np.unique(uphill[places[:, 0]], return_inverse=True)
    by_mass = np.argsort(-flats.mass, kind="stable").astype(np.int32)
    voters = members_by_label(peak_of[by_mass].astype(np.int32), len(peaks))
    return [by_mass[voters[peak]] for peak in np.argsort(-heights[peaks], kind="stable")]


def _kernel_votes(flats: Flats) -> tuple[Ints, Floats]:
    """The bins round each cluster's plane, and its vote in each: a Gaussian as wide as its fit is uncertain."""
    normal = flats.normal[:, None]
    side = np.cross(flats.normal, np.eye(3)[np.abs(flats.normal).argmin(axis=1)])
    side /= np.linalg.norm(side, axis=1, keepdims=True)
    tilted = normal + _BALL.step * (_AROUND[:, :2] @ np.stack([side, np.cross(flats.normal, side)], axis=1))
    direction = _BALL.bins(tilted / np.linalg.norm(tilted, axis=2, keepdims=True))
    centers = _BALL.centers[direction]
    offset = np.einsum("nkd,nd->nk", centers, flats.center) / _OFFSET_STEP
    level = np.round(offset) + _AROUND[:, 2]

    offset_variance = (flats.spread[:, 2] ** 2 / flats.mass)[:, None]
    tilt_variance = offset_variance / flats.spread[:, 1:2] ** 2
    tilts = (1 - (centers * normal).sum(axis=2) ** 2) / (tilt_variance + _BALL.step**2 / 2)
    shifts = (level - offset) ** 2 / (offset_variance / _OFFSET_STEP**2 + 1 / 2)
    kernel = np.exp(-(tilts + shifts) / 2)
    return level.astype(int) * len(_BALL.centers) + direction, kernel * (flats.mass / kernel.sum(axis=1))[:, None]


def _plane_of(flats: Flats, voters: Ints) -> Shape:
    """A bin is far coarser than the noise, so the plane is the mean of the clusters that lie in the largest's."""
    normal, center = flats.normal[voters[0]], flats.center[voters[0]]
    voters = voters[np.abs((flats.center[voters] - center) @ normal) <= 2 * flats.noise[voters]]
    weights = flats.mass[voters] * flats.spread[voters, 1] ** 2 * np.sign(flats.normal[voters] @ normal)
    mean = weights @ flats.normal[voters]
    return Shape(tuple(center.tolist()), tuple((mean / np.linalg.norm(mean)).tolist()), 0.0, 0.0, PLANE)


def _take_cylinders(extraction: Extraction, random: np.random.Generator) -> None:
    """Each connected cluster votes alone, or a thin pipe's peak would drown in the votes of the whole scene."""
    cloud, votes = extraction.segmentation.cloud, 0
    for cluster in extraction.clusters():
        left, failures = cluster, 0
        while len(left) >= 2 * FEWEST_POINTS and failures < 1 + len(left) // _POINTS_FOR_RETRY:
            if (votes := votes + 1) > _MOST_CYLINDERS:
                return
            shape, agreeing = _cylinder_peak(cloud, np.sort(random.choice(left, min(len(left), _VOTERS), False)))
            if len(agreeing) >= FEWEST_POINTS:
                shape = refine(shape, draw(cloud, agreeing, _VOTERS), 8)[0]
                extraction.take_all(shape, agreeing[:: len(agreeing) // 4])
            failures += bool(extraction.open[left].all())
            left = left[extraction.open[left]]


def _cylinder_peak(cloud: Cloud, voters: Ints) -> tuple[Shape, Ints]:
    """First the axis, for which each normal votes along a great circle; then the circle in the plane across it."""
    normals = cloud.normals[cloud.cell_of[voters]]
    square = np.abs(_BALL.centers @ normals.T) < 1.5 * _BALL.step
    on_side = square[square.sum(axis=1).argmax()]
    voters, normals = voters[on_side], normals[on_side]
    axis = tuple(principal_directions(normals)[0].tolist())
    across = np.array(frame_about(axis)[:2])
    center, radius, agreeing = _circle_peak(cloud.points[voters] @ across.T, normals @ across.T)
    return Shape(tuple((center @ across).tolist()), axis, radius, 0.0, CYLINDER), voters[agreeing]


def _circle_peak(points: Floats, normals: Floats) -> tuple[Floats, float, Ints]:
    """For each radius, a point votes for the two centres on its normal. Returns the best circle and its voters."""
    radii = _RADII * max(np.ptp(points, axis=0).max(), 1e-9)
    centers = points + np.stack([radii, -radii])[..., None, None] * normals  # by side, radius and point
    x, y = np.moveaxis(np.floor(centers / (_CIRCLE_STEP * radii[:, None, None])).astype(int), -1, 0)
    bins = (x << 20) + y << 8 | np.arange(len(radii))[:, None]
    used, votes = np.unique(bins, return_counts=True)
    side, ring, voter = np.nonzero(bins == used[votes.argmax()])
    center, radius = centers[side, ring, voter].mean(axis=0), float(radii[ring[0]])
    on_circle = np.abs(np.linalg.norm(points - center, axis=1) - radius) < 2 * _CIRCLE_STEP * radius
    return center, radius, np.flatnonzero(on_circle).astype(np.int32)
