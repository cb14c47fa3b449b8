"""The distances and angles between two primitives."""

import math
from dataclasses import dataclass

import numpy as np

from ...errors import PrimitivaError
from ..model import Primitive
from .features import AXIS, CENTER, PLANE, Feature, feature_of

_PARALLEL = math.radians(5)  # beyond this, a distance would depend mostly on where it is taken
_DATUM_ORDER = (PLANE, AXIS, CENTER)


@dataclass(frozen=True)
class Measurement:
    """In the input's units, or in radians."""

    value: float
    standard_error: float | None


Measurements = dict[str, Measurement]


def measure(first: Primitive, second: Primitive) -> Measurements:
    """The angle and the distances that two primitives have, by name. Their order does not matter.

    A distance is taken from the middle of the lesser feature to the datum: a plane before an axis before a centre,
    and of two alike, the larger.
    """
    if not (isinstance(first, Primitive) and isinstance(second, Primitive)):
        raise PrimitivaError(f"Expected two primitives, not {type(first).__name__} and {type(second).__name__}")
    datum, other = sorted(map(feature_of, (first, second)), key=_precedence)
    found, angle = {}, _angle(datum, other)
    if angle is not None:
        found["angle"] = _measurement(angle, datum.tilt_error, other.tilt_error)
    is_parallel, is_ring = (angle or 0.0) < _PARALLEL, other.primitive.kind == "torus"
    if is_parallel or (is_ring and datum.type == PLANE):
        apart = _apart(datum, other.point, other.point_error)
        found[f"{CENTER if is_ring and datum.type == PLANE else other.type}_to_{datum.type}"] = apart
        found |= _between_surfaces(datum, other, apart, angle or 0.0)
    elif datum.type == AXIS:
        found["axis_to_axis"] = _between_skew_axes(datum, other)
        if datum.primitive.kind == other.primitive.kind == "cylinder":
            found |= _passing(datum, other, found["axis_to_axis"])
    if is_parallel and other.type == PLANE:
        found["parallelism"] = _parallelism(datum, other)
    if other.primitive.kind == "cone" and datum.type == PLANE and not is_parallel:
        found["apex_to_plane"] = _apart(datum, np.array(other.primitive.parameters["apex"]), other.error_of("apex"))
    if "center" in datum.primitive.parameters and "center" in other.primitive.parameters:
        length = math.dist(datum.point, other.point)
        found["center_to_center"] = _measurement(length, datum.point_error, other.point_error)
    return found


def _precedence(feature: Feature) -> tuple[int, float, int]:
    return _DATUM_ORDER.index(feature.type), -feature.size, feature.primitive.id


def _measurement(value: float, *errors: float | None) -> Measurement:
    """With independent errors."""
    error = math.hypot(*(math.nan if one is None else one for one in errors))
    return Measurement(float(value), error if math.isfinite(error) else None)


def _angle(datum: Feature, other: Feature) -> float | None:
    """From 0 to a right angle. An axis is measured against a plane itself, not against its normal."""
    if datum.direction is None or other.direction is None:
        return None
    sine, cosine = np.linalg.norm(np.cross(datum.direction, other.direction)), abs(datum.direction @ other.direction)
    return math.atan2(sine, cosine) if datum.type == other.type else math.atan2(cosine, sine)


def _apart(datum: Feature, point: np.ndarray, error: float) -> Measurement:
    return _measurement(float(np.linalg.norm(datum.offset_of(point))), datum.error_near(point), error)


def _between_skew_axes(datum: Feature, other: Feature) -> Measurement:
    """Along their common perpendicular."""
    frame = np.array([datum.direction, other.direction, np.cross(datum.direction, other.direction)])  # type: ignore[arg-type]
    along, back, across = np.linalg.solve(frame.T, other.point - datum.point)
    errors = datum.error_near(datum.point + along * frame[0]), other.error_near(other.point - back * frame[1])
    return _measurement(abs(across) * np.linalg.norm(frame[2]), *errors)


def _parallelism(datum: Feature, other: Feature) -> Measurement:
    """The width of the zone, parallel to the datum, that holds the other plane's outline."""
    extent = other.primitive.extent
    heights = np.concatenate(extent.loops) @ extent.axes[:2] @ datum.direction
    longest = float(np.linalg.norm(np.ptp(extent.bounds, axis=1)))
    return _measurement(np.ptp(heights), longest * datum.tilt_error, longest * other.tilt_error)


def _radius(feature: Feature) -> Measurement | None:
    """How far its surface stands off the feature, if that is the same everywhere."""
    radius = feature.primitive.parameters.get("radius")
    return None if radius is None else _measurement(radius, feature.error_of("radius"))


def _between_surfaces(datum: Feature, other: Feature, apart: Measurement, angle: float) -> Measurements:
    """The least room between them, side by side or one inside the other. It is negative where they cross."""
    outer, inner = _radius(datum), _radius(other)
    if datum.type == PLANE and other.primitive.kind == "torus":
        given = other.primitive.parameters
        reach = given["major_radius"] * math.cos(angle) + given["minor_radius"]
        inner = _measurement(reach, other.error_of("major_radius") * math.cos(angle), other.error_of("minor_radius"))
    if inner and datum.type == PLANE:
        room = _measurement(apart.value - inner.value, apart.standard_error, inner.standard_error)
        return {_name_of_room(other.primitive.hole): room}
    if not (outer and inner):
        return {}
    if inner.value > outer.value:
        datum, other, outer, inner = other, datum, inner, outer
    if apart.value >= outer.value:
        return _passing(datum, other, apart)
    if (datum.type, other.type) == (CENTER, AXIS):
        return {}  # the cylinder runs through the sphere
    errors = (one.standard_error for one in (apart, outer, inner))
    is_solid = None if datum.primitive.hole is None else not datum.primitive.hole
    return {
        _name_of_room(is_solid, other.primitive.hole): _measurement(outer.value - inner.value - apart.value, *errors)
    }


def _passing(datum: Feature, other: Feature, apart: Measurement) -> Measurements:
    """The room between two round surfaces that are outside each other."""
    room = apart.value - datum.primitive.parameters["radius"] - other.primitive.parameters["radius"]
    errors = apart.standard_error, datum.error_of("radius"), other.error_of("radius")
    return {_name_of_room(datum.primitive.hole, other.primitive.hole): _measurement(room, *errors)}


def _name_of_room(*is_solid: bool | None) -> str:
    """By what each surface says of the room on that side of it."""
    if None in is_solid or len(set(is_solid)) > 1:
        return "gap"
    return "wall_thickness" if is_solid[0] else "clearance"
