"""Planes by clustering normals on the sphere, and then distances along each direction (Holz and others 2011)."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from ...progress import Progress
from ..arrays import Floats, Ints
from ..regions import Segmentation
from ..shapes.shape import PLANE, Shape
from .directions import Ball, principal_directions
from .extraction import Extraction

_BALL = Ball(15)
_PARALLEL, _SQUARE = math.cos(math.radians(8)), math.sin(math.radians(8))
_ROUNDS = 2  # the second parts the directions and distances that a large plane drew together
_MOST_DIRECTIONS = 150
_PATIENCE = 4  # fruitless distances in a row, after which the thinner ones are not tried
_SHIFTS = 3


def propose(segmentation: Segmentation, order: Ints, options: dict[str, Any], progress: Progress) -> None:
    cloud = segmentation.cloud
    frame = _manhattan_frame(cloud.normals) if options["manhattan"] else None
    for done in range(_ROUNDS):
        progress(done / _ROUNDS, "Clustering normals")
        extraction = Extraction(segmentation, retype=False)
        seeds = extraction.open_at(order)
        normals = cloud.normals[cloud.cell_of[seeds]]
        for direction in _modes(normals) if frame is None else frame:
            _take_layers(extraction, direction, seeds[np.abs(normals @ direction) >= _PARALLEL])
        segmentation.relabel()
    if frame is not None:  # a refit may have turned a plane away, onto a slope
        segmentation.keep([np.abs(frame @ one.shape.axis).max() >= _PARALLEL for one in segmentation.regions])


def _modes(normals: Floats) -> Iterator[Floats]:
    """The directions that normals crowd round, fullest first: the fullest bin, moved by mean shift."""
    bins = _BALL.bins(normals)
    for _ in range(_MOST_DIRECTIONS):
        if not len(normals):
            return
        fullest = bins == np.bincount(bins).argmax()
        near = fullest
        for _ in range(_SHIFTS):
            direction = principal_directions(normals[near])[2]
            near = np.abs(normals @ direction) >= _PARALLEL
        yield direction
        normals, bins = normals[~(near | fullest)], bins[~(near | fullest)]


def _manhattan_frame(normals: Floats) -> Floats:
    """The three perpendicular directions that most normals follow, among those built on a strong mode."""
    frames = [_frame_on(mode, normals) for mode, _ in zip(_modes(normals), range(6), strict=False)]
    return max(frames, key=lambda frame: np.count_nonzero(np.abs(normals @ frame.T) >= _PARALLEL))


def _frame_on(first: Floats, normals: Floats) -> Floats:
    second = next(_modes(normals[np.abs(normals @ first) <= _SQUARE]), np.eye(3)[np.abs(first).argmin()])
    third = np.cross(first, second)
    third /= np.linalg.norm(third)
    return np.array([first, np.cross(third, first), third])


def _take_layers(extraction: Extraction, direction: Floats, seeds: Ints) -> None:
    """Cluster the seeds' distances along the direction, densest first, and take the plane of each cluster."""
    cloud, failures = extraction.segmentation.cloud, 0
    while len(seeds := seeds[extraction.open[seeds]]) and failures < _PATIENCE:
        cells = cloud.cell_of[seeds]
        distances, widths = cloud.points[seeds] @ direction, extraction.band * cloud.noise[cells]
        ordered = np.sort(distances)
        densest = np.argmax(np.searchsorted(ordered, distances + widths) - np.searchsorted(ordered, distances - widths))
        inside = np.abs(distances - distances[densest]) <= widths[densest]
        origin = cloud.points[seeds[densest]]
        shape = Shape(tuple(origin.tolist()), tuple(direction.tolist()), 0.0, 0.0, PLANE)
        failures = 0 if extraction.take_all(shape, seeds[inside]) else failures + 1
        seeds = seeds[~inside]
