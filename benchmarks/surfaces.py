"""The five kinds of surface, each at the origin and about z. None of this code is shared with the detector."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any

import numpy as np

from .frames import Array, Frame


class Surface(ABC):
    periodic = (False, False)  # whether u and v are angles

    @abstractmethod
    def point(self, u: Array, v: Array) -> Array:
        """(n, 3) points at these surface coordinates."""

    @abstractmethod
    def coordinates(self, points: Array) -> tuple[Array, Array]:
        """The (u, v) of points on the surface."""

    @abstractmethod
    def stretch(self, v: Array) -> Array:
        """The area that a unit square of (u, v) covers."""

    @abstractmethod
    def crossings(self, origin: Array, directions: Array) -> Array:
        """(k, n) distances along n unit rays to the surface; not finite where there are fewer than k."""

    @abstractmethod
    def describe(self, frame: Frame) -> dict[str, Any]:
        """The surface in this frame, with the keys of the result format."""


@dataclass(frozen=True)
class Plane(Surface):
    def point(self, u: Array, v: Array) -> Array:
        return np.column_stack([u, v, np.zeros_like(u)])

    def coordinates(self, points: Array) -> tuple[Array, Array]:
        return points[:, 0], points[:, 1]

    def stretch(self, v: Array) -> Array:
        return np.ones_like(v)

    def crossings(self, origin: Array, directions: Array) -> Array:
        return -origin[2] / directions[None, :, 2]

    def describe(self, frame: Frame) -> dict[str, Any]:
        return {"kind": "plane", "point": frame.origin.tolist(), "normal": frame.axes[2].tolist()}


class Revolved(Surface):
    """A curve turned about z: u is the angle, and v runs along the curve."""

    periodic = (True, False)

    @abstractmethod
    def curve(self, v: Array) -> tuple[Array, Array]:
        """The distance from the axis, and the height."""

    def along_curve(self, radial: Array, height: Array) -> Array:
        """The inverse of `curve`. Along a straight one, v is the height."""
        return height

    def point(self, u: Array, v: Array) -> Array:
        radial, height = self.curve(v)
        return np.column_stack([radial * np.cos(u), radial * np.sin(u), height])

    def coordinates(self, points: Array) -> tuple[Array, Array]:
        x, y, z = points.T
        return np.arctan2(y, x), self.along_curve(np.hypot(x, y), z)


@dataclass(frozen=True)
class Cylinder(Revolved):
    radius: float

    def curve(self, v: Array) -> tuple[Array, Array]:
        return np.full_like(v, self.radius), v

    def stretch(self, v: Array) -> Array:
        return np.full_like(v, self.radius)

    def crossings(self, origin: Array, directions: Array) -> Array:
        return _quadric_crossings(origin, directions, 0, self.radius)

    def describe(self, frame: Frame) -> dict[str, Any]:
        axis = frame.axes[2].tolist()
        return {"kind": "cylinder", "point": frame.origin.tolist(), "axis": axis, "radius": self.radius}


@dataclass(frozen=True)
class Cone(Revolved):
    half_angle: float

    def curve(self, v: Array) -> tuple[Array, Array]:
        return v * np.tan(self.half_angle), v

    def stretch(self, v: Array) -> Array:
        return v * np.tan(self.half_angle) / np.cos(self.half_angle)

    def crossings(self, origin: Array, directions: Array) -> Array:
        return _quadric_crossings(origin, directions, -(np.tan(self.half_angle) ** 2), 0)

    def describe(self, frame: Frame) -> dict[str, Any]:
        axis = frame.axes[2].tolist()
        return {"kind": "cone", "apex": frame.origin.tolist(), "axis": axis, "half_angle": self.half_angle}


@dataclass(frozen=True)
class Sphere(Revolved):
    radius: float

    def curve(self, v: Array) -> tuple[Array, Array]:
        return self.radius * np.cos(v), self.radius * np.sin(v)

    def along_curve(self, radial: Array, height: Array) -> Array:
        return np.arctan2(height, radial)

    def stretch(self, v: Array) -> Array:
        return self.radius**2 * np.cos(v)

    def crossings(self, origin: Array, directions: Array) -> Array:
        return _quadric_crossings(origin, directions, 1, self.radius)

    def describe(self, frame: Frame) -> dict[str, Any]:
        return {"kind": "sphere", "center": frame.origin.tolist(), "radius": self.radius}


@dataclass(frozen=True)
class Torus(Revolved):
    major_radius: float
    minor_radius: float
    periodic = (True, True)

    def curve(self, v: Array) -> tuple[Array, Array]:
        return self.major_radius + self.minor_radius * np.cos(v), self.minor_radius * np.sin(v)

    def along_curve(self, radial: Array, height: Array) -> Array:
        return np.arctan2(height, radial - self.major_radius)

    def stretch(self, v: Array) -> Array:
        return self.minor_radius * self.curve(v)[0]

    def crossings(self, origin: Array, directions: Array) -> Array:
        # Measured from where a ray passes the centre, the quartic has no cubic term and is well conditioned.
        passing = -directions @ origin
        nearest = origin + passing[:, None] * directions
        height, climb = nearest[:, 2], directions[:, 2]
        major, minor, miss = self.major_radius**2, self.minor_radius**2, np.square(nearest).sum(axis=1)
        offset = miss + major - minor
        companion = np.tile(np.eye(4, k=-1), (len(directions), 1, 1))
        companion[:, 0, 1] = 4 * major * (1 - climb**2) - 2 * offset
        companion[:, 0, 2] = -8 * major * height * climb
        companion[:, 0, 3] = 4 * major * (miss - height**2) - offset**2
        roots = np.linalg.eigvals(companion).T
        return passing + np.where(roots.imag == 0, roots.real, np.nan)

    def describe(self, frame: Frame) -> dict[str, Any]:
        return {"kind": "torus", "center": frame.origin.tolist(), "axis": frame.axes[2].tolist(), **vars(self)}


def _quadric_crossings(origin: Array, directions: Array, weight: float, radius: float) -> Array:
    """Where rays meet x^2 + y^2 + weight z^2 = radius^2."""
    weights = np.array([1, 1, weight])
    a, half_b, c = directions**2 @ weights, directions @ (weights * origin), origin**2 @ weights - radius**2
    q = -half_b - np.copysign(np.sqrt(half_b**2 - a * c), half_b)  # the form without cancellation
    return np.stack([q / a, c / q])
