"""A face's surface laid flat. Anticlockwise in a chart is anticlockwise about the surface's normal."""

import math
from dataclasses import dataclass, field

import numpy as np

from ...detectors.arrays import Flags, Floats
from ...detectors.shapes.ellipsoid import own_frame
from ...detectors.shapes.shape import CONE, CYLINDER, ELLIPSOID, PLANE, SPHERE, TORUS, Shape
from ...detectors.vectors import frame_about
from .solid import Edge

_AT_POLE = 1e-3  # of the face's reach
_CLEAR_OF_POLE = math.cos(math.radians(3))


@dataclass(frozen=True)
class Chart:
    """The coordinates (u, v) of `Extent`, but that a cone's v starts at its apex."""

    shape: Shape
    frame: Floats = field(compare=False)  # it follows from the shape
    reach: float  # how far the face's border gets from the axis

    @classmethod
    def of(cls, shape: Shape, edges: list[Edge]) -> "Chart":
        if shape.kind == SPHERE and edges:
            shape = shape._replace(axis=tuple(_best_pole(shape, edges).tolist()))
        frame = np.array(own_frame(shape) if shape.kind == ELLIPSOID else frame_about(shape.axis))
        offsets = np.vstack([shape.origin, *(edge.points for edge in edges)]) - shape.origin
        return cls(shape, frame, float(np.linalg.norm(offsets @ frame[:2].T, axis=1).max()))

    @property
    def is_ball(self) -> bool:
        return self.shape.kind in (SPHERE, ELLIPSOID)

    @property
    def is_straight(self) -> bool:
        """Whether v is a length."""
        return self.shape.kind in (PLANE, CYLINDER, CONE)

    def flattened(self, points: Floats) -> Floats:
        """(n, 2). At a pole or an apex, u is NaN."""
        x, y, z = ((points - self.shape.origin) @ self.frame.T / self._stretch).T
        if self.shape.kind == PLANE:
            return np.column_stack([x, y])
        outward = np.hypot(x, y) - (self.shape.radius if self.shape.kind == TORUS else 0)
        v = z if self.is_straight else np.arctan2(z, outward)
        return np.column_stack([np.where(self._is_on_axis(x, y), np.nan, np.arctan2(y, x)), v])

    def lifted(self, coordinates: Floats) -> Floats:
        """The points of a curved surface."""
        shape, (u, v) = self.shape, coordinates.T
        if self.is_straight:
            reach, z = shape.radius + shape.form * v, v
        elif self.is_ball:
            reach, z = np.cos(v), np.sin(v)
        else:
            reach, z = shape.radius + shape.form * np.cos(v), shape.form * np.sin(v)
        return shape.origin + np.column_stack([reach * np.cos(u), reach * np.sin(u), z]) * self._stretch @ self.frame

    @property
    def _stretch(self) -> Floats:
        shape = self.shape
        if shape.kind == ELLIPSOID:
            return np.array([shape.radius, shape.form, shape.depth])
        return np.full(3, shape.radius if shape.kind == SPHERE else 1.0)

    def _is_on_axis(self, x: Floats, y: Floats) -> Flags:
        return np.hypot(x, y) < _AT_POLE * (1 if self.is_ball else self.reach)


def _best_pole(shape: Shape, edges: list[Edge]) -> Floats:
    """The axis of a circle of the border, so that it is a parallel. No edge may pass a pole, but one may end there."""
    circles = sorted((edge for edge in edges if edge.kind == "circle"), key=lambda edge: -len(edge.points))
    border = (np.vstack([edge.points for edge in edges]) - shape.origin) / shape.radius
    ends = (np.vstack([edge.points[[0, -1]] for edge in edges]) - shape.origin) / shape.radius
    for circle in circles:
        pole = np.array(circle.parameters["axis"])
        if all(_is_clear(side * pole, border, ends) for side in (1, -1)):
            return pole
    others = np.random.default_rng(0).normal(size=(64, 3))
    others /= np.linalg.norm(others, axis=1, keepdims=True)
    return others[np.abs(others @ border.T).max(axis=1).argmin()]


def _is_clear(pole: Floats, border: Floats, ends: Floats) -> bool:
    return bool((border @ pole).max() < _CLEAR_OF_POLE or np.linalg.norm(ends - pole, axis=1).min() < _AT_POLE / 2)
