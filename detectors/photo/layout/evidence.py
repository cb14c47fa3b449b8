"""What a picture says about where edges are, and which way its surfaces face."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ...arrays import Flags, Floats, Ints, Singles
from ..lines import lengths_of
from ..view import View
from .blocks import OPEN, axes_of, hits
from .palette import colorfulness_of, tints_of

TURNS = 16  # directions in which an edge can run
FULL = 100  # the support of a clear edge
CLAIMED = -1  # in place of the support, where an edge is already accounted for
CELL = 4  # pixels to a cell of `nearness`
_MOST_SEGMENTS = 300
_FALLOFF = {3: 0.2, 2: 0.6, 1: 0.95, 0: 1.0}  # of support, by the distance from a segment in pixels
_PROBE_STEP = 8.0  # pixels
_PROFILE = np.array([-6, -4, -2, -1, 1, 2, 4, 6])  # pixels across a segment
_STEP = np.array([-1, -1, -1, 0, 0, 1, 1, 1]) / 3
_JUMPS = np.array([[0, 1, -2, 0, 0, 2, -1, 0], [0, -1, 0, 1, 1, 0, -1, 0], [0, 0, 0, -1, 1, 0, 0, 0]])
_FAINT = 4.0  # levels of colour, at which a segment has half its weight
_CLEAR = 12.0  # levels between its sides, from which it has the full weight of a step
_BARE_AND_BUSY = (50, 260)  # segments
_GRID = 20  # pixels between the samples of the normal map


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


class Claim(NamedTuple):
    """What a box or the room accounts for."""

    cells: Ints  # flat indices into the support
    nearness: Singles | None


@dataclass(frozen=True)
class Evidence:
    view: View
    segments: Segments  # the longest and clearest first
    free: Segments  # those that are not claimed
    probes: Probes
    support: NDArray[np.int8]  # (TURNS, height, width)
    tints: NDArray[np.uint8]  # each pixel's colour in the palette
    colorfulness: float
    grid: Singles  # (m, 3) rays, row by row
    facing: Singles  # (m, 3): their normals in the world, times their confidence
    cells: Singles  # (rows, columns, 3) rays
    room: Floats = field(default_factory=OPEN.copy)  # the best so far
    nearness: Singles | None = None  # the inverse depth of the boxes that are taken, by cell

    @property
    def grid_shape(self) -> tuple[int, ...]:
        return tuple(len(range(_GRID // 2, count, _GRID)) for count in self.support.shape[1:])

    @cached_property
    def blend(self) -> Floats:
        """How bare the picture is, and how busy."""
        busyness = np.interp(np.log(self.segments.weights.sum() + 1), np.log(_BARE_AND_BUSY), [0, 1])
        return np.array([1 - busyness, busyness])

    def between(self, values: tuple[float, float]) -> float:
        """A setting, from its values for a bare picture and for a busy one."""
        return float(self.blend @ values)

    @cached_property
    def backdrop(self) -> tuple[Singles, Singles]:
        """For each ray of the grid: the depth of the room, and how well its normal agrees with the room's."""
        depths, agreements = self.agreements(self.room[None])
        return depths[0], -agreements[0]

    def agreements(self, blocks: Floats) -> tuple[Singles, Singles]:
        """(blocks, m): the depth of each on the grid, and the part of the normal there that points out of it."""
        depths, sides = hits(blocks, self.grid)
        x, y, z = axes_of(blocks).transpose(1, 0, 2).astype(np.float32) @ self.facing.T
        axes = sides >> 1
        return depths, (x * (axes == 0) + y * (axes == 1) + z * (axes == 2)) * ((sides & 1) * 2 - 1)

    def unclaimed(self) -> Flags:
        """For each probe."""
        return self.support.take(self.probes.cells) != CLAIMED

    def nearest(self, rays: Floats | Singles) -> Floats:
        """The inverse depth of the boxes that are taken, or 0."""
        if self.nearness is None:
            return np.zeros(len(rays))
        x, y = (self.view.project(rays + self.view.position).T / CELL).astype(np.intp)
        return self.nearness.take(y * self.nearness.shape[1] + x, mode="clip")

    def is_open(self, rays: Floats | Singles) -> Flags:
        return self.nearest(rays) == 0

    def without(self, claims: Sequence[Claim]) -> "Evidence":
        """What the claims leave to be explained."""
        support = self.support.copy()
        for claim in claims:
            support.ravel()[claim.cells] = CLAIMED
        hiding = [claim.nearness for claim in claims if claim.nearness is not None]
        left = replace(self, support=support, nearness=np.max(hiding, axis=0) if hiding else None)
        is_left = np.bincount(self.probes.owners, left.unclaimed()) > 0.3 * np.bincount(self.probes.owners)
        return replace(left, free=Segments(*(values[is_left] for values in vars(self.segments).values())))

    def claim(self, edges: Floats, box: Floats | None = None) -> Claim:
        """That of (n, 2, 2) edges, and of the box that they belong to."""
        cells = np.concatenate([cells.ravel() for cells, _, _ in _strips(edges, self.support.shape)])
        return Claim(
            cells,
            None if box is None else 1 / hits(box[None], self.cells.reshape(-1, 3))[0].reshape(self.cells.shape[:2]),
        )


def gathered(picture: NDArray[np.uint8], view: View, ends: Floats, normals: Singles) -> Evidence:
    weights = _weights(picture, ends)
    kept = np.argsort(-weights * lengths_of(ends), kind="stable")[
        : min(_MOST_SEGMENTS, np.count_nonzero(weights > 0.1))
    ]
    ends, weights = ends[kept], weights[kept]
    rays, lengths = view.rays(ends), lengths_of(ends)
    planes = _unit(np.cross(rays[:, 0], rays[:, 1]))
    segments = Segments(ends, weights, _unit(rays.sum(axis=1)), planes, 0.02 + 1.5 / lengths)
    support = np.zeros((TURNS, *picture.shape[:2]), np.int8)
    for cells, owners, share in _strips(ends, support.shape):
        support.ravel()[cells] = np.maximum(support.take(cells), FULL * share * weights[owners])
    pixels, owners = _along(ends, _PROBE_STEP)
    cells = _cells(pixels, turns_of(*np.diff(ends, axis=1)[owners, 0].T), support.shape)
    probes = Probes(view.rays(pixels), owners, (weights * lengths / np.bincount(owners))[owners], cells)
    coarse = np.s_[_GRID // 2 :: _GRID, _GRID // 2 :: _GRID]
    grid = view.rays(np.indices(view.size, np.int16).T[coarse].reshape(-1, 2))
    facing = normals[coarse].reshape(-1, 3) @ view.rotation
    coarse_rays = view.rays(np.indices(-(-np.array(view.size) // CELL)).T * CELL + (CELL - 1) / 2).astype(np.float32)
    columns = np.asfortranarray(grid, np.float32), np.asfortranarray(facing, np.float32)
    colors = tints_of(picture), colorfulness_of(picture)
    return Evidence(view, segments, segments, probes, support, *colors, *columns, coarse_rays)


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
    aside = np.where(np.abs(across) > np.abs(down), shape[2], 1)[owners]
    cells = np.array([_cells(pixels, lower + turn, shape) for turn in (0, 1)])
    return [
        ((cells + side * aside) % np.prod(shape), owners, share)
        for distance, share in _FALLOFF.items()
        for side in {-distance, distance}
    ]


def colors_at(picture: NDArray[np.uint8], pixels: Floats) -> Floats:
    x, y = np.moveaxis(np.rint(pixels).astype(np.intp), -1, 0)
    return picture[y.clip(0, len(picture) - 1), x.clip(0, picture.shape[1] - 1)].astype(np.float64)


def _weights(picture: NDArray[np.uint8], ends: Floats) -> Floats:
    """From the mean colours across each segment. Joints and grain are ridges, and the bands of shading are slopes."""
    direction = (ends[:, 1] - ends[:, 0])[:, None, None]
    pixels = ends[:, None, :1] + np.linspace(0.1, 0.9, 12)[:, None, None] * direction
    aside = _unit(direction)[..., ::-1] * [-1, 1] * _PROFILE[:, None]
    profiles = colors_at(picture, pixels + aside).mean(axis=1)
    jumps = np.linalg.norm(_JUMPS @ profiles, axis=2).max(axis=1)
    steps = np.linalg.norm(_STEP @ profiles, axis=1)
    return np.clip(jumps / _FAINT - 0.5, 0, 1) * (1 + np.minimum(steps / _CLEAR, 1)) / 2
