"""What scenes are made of: trimmed patches of exact surfaces, and foliage, which is no surface at all."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from .frames import Array, Frame, unit
from .surfaces import Sphere, Surface

Mask = NDArray[np.bool_]
Span = tuple[float, float]
FULL_TURN = (0.0, 2 * np.pi)


@dataclass(frozen=True)
class Disc:
    u: float
    v: float
    radius: float

    def contains(self, u: Array, v: Array) -> Mask:
        return np.hypot(u - self.u, v - self.v) <= self.radius


@dataclass(frozen=True)
class Polygon:
    corners: Array  # (k, 2)

    def contains(self, u: Array, v: Array) -> Mask:
        inside = np.zeros(len(u), bool)
        for (u0, v0), (u1, v1) in zip(self.corners, np.roll(self.corners, -1, axis=0), strict=True):
            if v0 != v1:
                inside ^= ((v0 > v) != (v1 > v)) & (u < u0 + (v - v0) * (u1 - u0) / (v1 - v0))
        return inside


Region = Disc | Polygon


@dataclass(frozen=True)
class Patch:
    """One true primitive: a rectangle of surface coordinates, cut to an outline and less its holes."""

    surface: Surface
    frame: Frame
    u: Span
    v: Span
    outline: Region | None = None
    holes: tuple[Region, ...] = ()

    @cached_property
    def _grid(self) -> tuple[Array, Array]:
        u, v = np.meshgrid(np.linspace(*self.u, 96), np.linspace(*self.v, 96))
        return u.ravel(), v.ravel()

    @cached_property
    def area(self) -> float:
        u, v = self._grid
        return float(np.ptp(self.u) * np.ptp(self.v) * np.mean(self.surface.stretch(v) * self._untrimmed(u, v)))

    @cached_property
    def bounds(self) -> Array:
        """The lowest and the highest corner."""
        points = self.frame.to_world(self.surface.point(*self._grid))
        return np.array([points.min(axis=0), points.max(axis=0)])

    def sample(self, count: int, rng: np.random.Generator) -> Array:
        """Points spread evenly by area."""
        largest = self.surface.stretch(self._grid[1]).max()
        points = np.empty((0, 3))
        while len(points) < count:
            u, v = rng.uniform(*self.u, count + 64), rng.uniform(*self.v, count + 64)
            kept = self._untrimmed(u, v) & (rng.uniform(0, largest, len(v)) < self.surface.stretch(v))
            points = np.concatenate([points, self.surface.point(u[kept], v[kept])])
        return self.frame.to_world(points[:count])

    def cast(self, origin: Array, directions: Array, rng: np.random.Generator) -> Array:
        """How far each ray goes before it meets the patch; infinite if it misses."""
        origin, directions = self.frame.to_local(origin), directions @ self.frame.axes.T
        nearest = np.full(len(directions), np.inf)
        for distances in _crossings(self.surface, origin, directions):
            rays = np.flatnonzero((distances > 0) & (distances < nearest))
            rays = rays[self._covers(origin + distances[rays, None] * directions[rays])]
            nearest[rays] = distances[rays]
        return nearest

    def _covers(self, points: Array) -> Mask:
        u, v = self.surface.coordinates(points)
        covered = _within(u, self.u, self.surface.periodic[0]) & _within(v, self.v, self.surface.periodic[1])
        covered[covered] = self._untrimmed(u[covered], v[covered])
        return covered

    def _untrimmed(self, u: Array, v: Array) -> Mask:
        kept = self.outline.contains(u, v) if self.outline else np.ones(len(u), bool)
        for hole in self.holes:
            kept &= ~hole.contains(u, v)
        return kept


@dataclass(frozen=True)
class Foliage:
    """A ball of leaves: points fill it, and rays stop at a random depth in it."""

    frame: Frame
    radius: float

    @property
    def area(self) -> float:
        return 4 * np.pi * self.radius**2

    @property
    def bounds(self) -> Array:
        return self.frame.origin + np.array([[-self.radius], [self.radius]])

    def sample(self, count: int, rng: np.random.Generator) -> Array:
        depth = self.radius * np.cbrt(rng.random((count, 1)))
        return self.frame.origin + depth * unit(rng.normal(size=(count, 3)))

    def cast(self, origin: Array, directions: Array, rng: np.random.Generator) -> Array:
        enter, leave = np.sort(_crossings(Sphere(self.radius), origin - self.frame.origin, directions), axis=0)
        stop = enter + rng.exponential(0.7 * self.radius, len(directions))
        return np.where((enter > 0) & (stop < leave), stop, np.inf)


def _crossings(surface: Surface, origin: Array, directions: Array) -> Array:
    with np.errstate(divide="ignore", invalid="ignore"):  # a miss is a root that is not finite
        return surface.crossings(origin, directions)


def _within(values: Array, span: Span, periodic: bool) -> Mask:
    past = (values - span[0]) % (2 * np.pi) if periodic else values - span[0]
    return (past >= 0) & (past <= span[1] - span[0])
