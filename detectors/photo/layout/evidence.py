"""What a picture says about where edges are, and which way its surfaces face."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from ...arrays import Flags, Floats, Ints, Singles
from ..lines import lengths_of
from ..view import View

TURNS = 16  # directions in which an edge can run
FULL = 100  # the support of a clear edge
CLAIMED = -1  # in place of the support, where an edge is already accounted for
CELL = 4  # pixels to a cell of `nearness`
_MOST_SEGMENTS = 300
_FALLOFF = {3: 0.2, 2: 0.6, 1: 0.95, 0: 1.0}  # of support, by the distance from a segment in pixels
_PROBE_STEP = 8.0  # pixels
_FAINT = 0.5  # the weight of a segment with the same colour on both sides
_CLEAR = 12.0  # levels of difference between its sides, from which it has the full weight
_GRID = 24  # pixels between the samples of the normal map


@dataclass(frozen=True)
class Segments:
    ends: Floats  # (n, 2, 2) pixels
    weights: Floats
    middles: Floats  # (n, 3): unit rays
    planes: Floats  # (n, 3): the normal of the plane through each and the camera
    slacks: Floats  # how far the direction of each may be off, in radians

    def follow(self, directions: Floats) -> Flags:
        """(..., n): whether each points to the vanishing point of (..., 3) directions."""
        return np.square(directions @ self.planes.T) < self.slacks**2 * (1 - np.square(directions @ self.middles.T))


@dataclass(frozen=True)
class Probes:
    """Points at even steps along the segments."""

    rays: Floats
    owners: Ints
    weights: Floats  # in pixels of a clear edge
    cells: Ints  # flat indices into the support


@dataclass(frozen=True)
class Evidence:
    view: View
    picture: NDArray[np.uint8]
    segments: Segments
    probes: Probes
    support: NDArray[np.int8]  # (TURNS, height, width)
    grid: Floats  # (m, 3) rays
    facing: Floats  # (m, 3): their normals in the world, times their confidence and the pixels that they stand for
    nearness: Singles | None = None  # the inverse depth of the boxes that are taken, by cell

    def unclaimed(self) -> Flags:
        """For each probe."""
        return self.support.take(self.probes.cells) != CLAIMED

    def nearest(self, rays: Floats) -> Floats:
        """The inverse depth of the boxes that are taken, or 0."""
        if self.nearness is None:
            return np.zeros(len(rays))
        x, y = (self.view.project(rays + self.view.position).T / CELL).astype(np.intp)
        return self.nearness.take(y * self.nearness.shape[1] + x, mode="clip")

    def is_open(self, rays: Floats) -> Flags:
        return self.nearest(rays) == 0

    def claiming(self, edges: Floats) -> "Evidence":
        """With these (n, 2, 2) edges accounted for."""
        support = self.support.copy()
        for cells, _, _ in _strips(edges, support.shape):
            support.flat[cells] = CLAIMED
        return replace(self, support=support)


def gathered(picture: NDArray[np.uint8], view: View, ends: Floats, normals: Singles) -> Evidence:
    ends = ends[:_MOST_SEGMENTS]
    rays, lengths = view.rays(ends), lengths_of(ends)
    planes = _unit(np.cross(rays[:, 0], rays[:, 1]))
    weights = _FAINT + (1 - _FAINT) * np.minimum(_steps(picture, ends) / _CLEAR, 1)
    segments = Segments(ends, weights, _unit(rays.sum(axis=1)), planes, 0.02 + 1.5 / lengths)
    support = np.zeros((TURNS, *picture.shape[:2]), np.int8)
    for cells, owners, share in _strips(ends, support.shape):
        support.flat[cells] = np.maximum(support.flat[cells], FULL * share * weights[owners])
    pixels, owners = _along(ends, _PROBE_STEP)
    cells = _cells(pixels, turns_of(*np.diff(ends, axis=1)[owners, 0].T), support.shape)
    probes = Probes(view.rays(pixels), owners, (weights * lengths / np.bincount(owners))[owners], cells)
    coarse = np.s_[_GRID // 2 :: _GRID, _GRID // 2 :: _GRID]
    grid = view.rays(np.indices(view.size).T[coarse].reshape(-1, 2))
    facing = normals[coarse].reshape(-1, 3) @ view.rotation * _GRID**2
    return Evidence(view, picture, segments, probes, support, grid, facing)


def turns_of(across: Floats, down: Floats) -> Ints:
    return np.rint(np.arctan2(down, across) * (TURNS / np.pi)).astype(np.int32) % TURNS


def _unit(vectors: Floats) -> Floats:
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)


def _along(ends: Floats, step: float) -> tuple[Floats, Ints]:
    """Points at most a step apart, and the segment of each."""
    counts = np.ceil(lengths_of(ends) / step).astype(np.int32)
    owners = np.repeat(np.arange(len(ends), dtype=np.int32), counts)
    shares = (np.arange(len(owners)) - (np.cumsum(counts) - counts)[owners] + 0.5) / counts[owners]
    return ends[owners, 0] + shares[:, None] * (ends[:, 1] - ends[:, 0])[owners], owners


def _cells(pixels: Floats, turns: Ints, shape: tuple[int, ...]) -> Ints:
    x, y = np.rint(pixels).astype(np.int32).T
    return (turns % TURNS * shape[1] + y.clip(0, shape[1] - 1)) * shape[2] + x.clip(0, shape[2] - 1)


def _strips(ends: Floats, shape: tuple[int, ...]) -> list[tuple[Ints, Ints, float]]:
    """For each distance from the segments: the cells in the two nearest turns, their segments, and the falloff."""
    pixels, owners = _along(ends, 1.0)
    across, down = (ends[:, 1] - ends[:, 0]).T
    lower = np.floor(np.arctan2(down, across) * (TURNS / np.pi)).astype(np.int32)[owners]
    aside = np.where((np.abs(across) > np.abs(down))[:, None], [0, 1], [1, 0])[owners]
    return [
        (_cells(pixels + side * aside, lower + turn, shape), owners, share)
        for distance, share in _FALLOFF.items()
        for side in {-distance, distance}
        for turn in (0, 1)
    ]


def colors_at(picture: NDArray[np.uint8], pixels: Floats) -> Floats:
    x, y = np.moveaxis(np.rint(pixels).astype(np.intp), -1, 0)
    return picture[y.clip(0, len(picture) - 1), x.clip(0, picture.shape[1] - 1)].astype(np.float64)


def _steps(picture: NDArray[np.uint8], ends: Floats) -> Floats:
    """How much the mean colours beside each segment differ. Joints and grain are lines, but hardly steps."""
    direction = (ends[:, 1] - ends[:, 0])[:, None, None]
    pixels = ends[:, None, :1] + np.linspace(0.1, 0.9, 12)[:, None, None] * direction
    aside = _unit(direction)[..., ::-1] * [-1, 1] * np.array([[2.5], [4], [6]])
    difference = colors_at(picture, pixels + aside) - colors_at(picture, pixels - aside)
    return np.linalg.norm(difference.mean(axis=(1, 2)), axis=1)
