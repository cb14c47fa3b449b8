"""A scene, and what every family needs to lay one out."""

import itertools
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike

from ..frames import Array, Frame, Z
from ..patches import Foliage, Patch


@dataclass(frozen=True)
class Station:
    """Where a sensor stands. It looks along the frame's z, and its rows run along x."""

    frame: Frame
    half_view: float  # the angle from its axis to the side of its square image

    @classmethod
    def facing(cls, position: ArrayLike, target: ArrayLike, half_view: float) -> "Station":
        forward = np.subtract(target, position)
        return cls(Frame.along(position, forward, np.cross(forward, Z)), half_view)


@dataclass
class Scene:
    """Surfaces with z up, and the stations from which a sensor would see them."""

    patches: list[Patch] = field(default_factory=list)
    foliage: list[Foliage] = field(default_factory=list)
    stations: list[Station] = field(default_factory=list)

    @property
    def elements(self) -> list[Patch | Foliage]:
        return [*self.patches, *self.foliage]

    @property
    def bounds(self) -> Array:
        corners = np.concatenate([element.bounds for element in self.elements])
        return np.array([corners.min(axis=0), corners.max(axis=0)])

    @property
    def diagonal(self) -> float:
        return float(np.linalg.norm(np.ptp(self.bounds, axis=0)))

    def surround(self, elevations: ArrayLike, rng: np.random.Generator) -> "Scene":
        """Add a ring of stations that each see the whole scene, at these angles above its middle, in degrees."""
        middle, up = self.bounds.mean(axis=0), np.radians(elevations)
        around = 2 * np.pi * (np.arange(len(up)) / len(up) + rng.random())
        directions = np.column_stack([np.cos(up) * np.cos(around), np.cos(up) * np.sin(around), np.sin(up)])
        self.stations += [Station.facing(middle + self.diagonal * way, middle, np.radians(30)) for way in directions]
        return self


def plots(columns: int, rows: int, size: float, rng: np.random.Generator) -> Array:
    """The middles of a centred grid of squares, in random order. What stays in its square touches nothing else."""
    cells = np.array(list(itertools.product(range(columns), range(rows))), float)
    return rng.permutation((cells - cells.mean(axis=0)) * size)
