"""What a primitive is measured from: a plane, an axis or a centre, and how well that is known."""

import math
from dataclasses import dataclass

import numpy as np

from ..arrays import Floats
from ..model import Primitive

PLANE, AXIS, CENTER = "plane", "axis", "center"


@dataclass(frozen=True)
class Feature:
    """Errors are NaN where they are unknown."""

    primitive: Primitive
    type: str
    point: Floats  # amid what was seen
    direction: Floats | None  # the normal or the axis
    size: float  # how far what was seen reaches along it: the larger of two features is the datum
    point_error: float
    tilt_error: float

    def offset_of(self, point: Floats) -> Floats:
        """The shortest vector from it to the point."""
        offset = point - self.point
        if self.direction is None:
            return offset
        along = (offset @ self.direction) * self.direction
        return along if self.type == PLANE else offset - along

    def error_near(self, point: Floats) -> float:
        """How well its place is known there: its tilt counts for more, the further that is from what was seen."""
        if self.direction is None:
            return self.point_error
        lever = np.linalg.norm(point - self.offset_of(point) - self.point)
        return math.hypot(self.point_error, self.tilt_error * lever)

    def error_of(self, parameter: str) -> float:
        return self.primitive.standard_errors.get(parameter, math.nan)


def feature_of(primitive: Primitive) -> Feature:
    given, errors = primitive.parameters, primitive.standard_errors
    direction, spans = given.get("normal", given.get("axis")), np.ptp(primitive.extent.bounds, axis=1)
    kind = CENTER if direction is None else PLANE if primitive.kind == "plane" else AXIS
    size = math.sqrt(spans.prod()) if kind == PLANE else 2 * given.get("major_radius", spans[1] / 2)
    tilt_error = errors.get("normal", errors.get("axis", math.nan))
    # A cone states only the error of its apex, which is nearly all along its axis.
    point_error = errors.get("point", errors.get("center", tilt_error * size / 2))
    direction = None if direction is None else np.array(direction)
    return Feature(primitive, kind, np.array(primitive.extent.origin), direction, size, point_error, tilt_error)
