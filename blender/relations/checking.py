"""Whether edits have broken a relation. It is judged against the fits, which need not hold it exactly."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...detectors.model import Primitive
from ..units import as_typed

Measure = Callable[[Primitive, Primitive], float]

_ANGLE = 1e-4  # radians, and the same share of a length
_SAME_SIZE = ("radius", "minor_radius")


def is_broken(kind: str, fitted: list[Primitive], edited: list[Primitive]) -> bool:
    """Whether any member is further from the relation to the first than it was when it was found."""
    if fitted == edited:
        return False
    first, size = fitted[0], max(map(_size, fitted))
    size += max(math.dist(one.extent.origin, first.extent.origin) for one in fitted)
    for before, after in zip(fitted[1:], edited[1:], strict=True):
        for measure in _MUST_VANISH.get(kind, ()):
            if measure(edited[0], after) > measure(first, before) + _ANGLE * (1 if measure in _ANGLES else size):
                return True
        for measure in () if kind in _MUST_VANISH else _MUST_STAY:
            if abs(measure(edited[0], after) - measure(first, before)) > _ANGLE * (1 if measure in _ANGLES else size):
                return True
    return False


def checked(relation: dict[str, Any], fitted: list[Primitive], edited: list[Primitive]) -> dict[str, Any]:
    """The relation, with `broken` if it is. Its members are indices into both lists."""
    before, after = ([primitives[member] for member in relation["members"]] for primitives in (fitted, edited))
    return relation | {"broken": True} if is_broken(relation["kind"], before, after) else relation


def remeasured(dimension: dict[str, Any], fitted: list[Primitive], edited: list[Primitive]) -> dict[str, Any]:
    """A dimension that an edit has changed has the new value, and counts as snapped to it."""
    kind, members = dimension["kind"], dimension["members"]
    before, after = (_value(kind, each[members[0]], each[members[-1]]) for each in (fitted, edited))
    slack = _ANGLE if len(members) > 1 else 0.0  # a size that was not edited reads back to the last digit
    if before is None or after is None or math.isclose(before, after, rel_tol=slack):
        return dimension
    return dimension | {"value": as_typed(after), "status": "snapped", "standard_error": 0.0}


def _value(kind: str, a: Primitive, b: Primitive) -> float | None:
    if kind == "angle":
        return math.atan2(_sine(a, b), _cosine(a, b))
    return _apart(a, b) if kind == "distance" else a.parameters.get(kind)


def _size(primitive: Primitive) -> float:
    return float(np.abs(primitive.extent.bounds).max()) if primitive.kind == "plane" else _radius(primitive)


def _radius(primitive: Primitive) -> float:
    if primitive.kind == "cone":
        given = primitive.parameters
        return math.tan(given["half_angle"]) * math.dist(given["apex"], primitive.extent.origin)
    return next((primitive.parameters[key] for key in _SAME_SIZE if key in primitive.parameters), 0.0)


def _axis(primitive: Primitive) -> NDArray[np.float64]:
    """Zero for a sphere, which has none."""
    return np.array(primitive.parameters.get("normal", primitive.parameters.get("axis", (0.0, 0.0, 0.0))))


def _offset(a: Primitive, b: Primitive) -> NDArray[np.float64]:
    return np.subtract(b.extent.origin, a.extent.origin)


def _sine(a: Primitive, b: Primitive) -> float:
    return math.hypot(*np.cross(_axis(a), _axis(b)))


def _cosine(a: Primitive, b: Primitive) -> float:
    return abs(float(_axis(a) @ _axis(b)))


def _level(a: Primitive, b: Primitive) -> float:
    return abs(float(_axis(a) @ _offset(a, b)))


def _off_axis(a: Primitive, b: Primitive) -> float:
    return math.hypot(*np.cross(_axis(a), _offset(a, b)))


def _distance(a: Primitive, b: Primitive) -> float:
    return math.hypot(*_offset(a, b))


def _radius_gap(a: Primitive, b: Primitive) -> float:
    return abs(_radius(a) - _radius(b))


def _angle_gap(a: Primitive, b: Primitive) -> float:
    return abs(a.parameters.get("half_angle", 0.0) - b.parameters.get("half_angle", 0.0))


def _apart(a: Primitive, b: Primitive) -> float:
    """From the plane, axis or centre of the one that reaches further to the other's origin."""
    a, b = sorted((a, b), key=lambda one: (one.kind != "plane", one.kind != "cylinder"))
    return {"plane": _level, "cylinder": _off_axis}.get(a.kind, _distance)(a, b)


def _bend_gap(a: Primitive, b: Primitive) -> float:
    return a.parameters.get("major_radius", 0.0) - b.parameters.get("major_radius", 0.0)


_ANGLES = (_sine, _cosine, _angle_gap)
_MUST_VANISH: dict[str, tuple[Measure, ...]] = {
    "parallel": (_sine,),
    "orthogonal": (_cosine,),
    "coplanar": (_sine, _level),
    "coaxial": (_sine, _off_axis),
    "on_axis": (_off_axis,),
    "concentric": (_distance,),
    "equal_radius": (_radius_gap,),
    "equal_angle": (_angle_gap,),
}
# Any other relation, such as a tangency or a symmetry, lasts while its members keep their places and sizes.
_MUST_STAY = (_cosine, _apart, _radius_gap, _bend_gap, _angle_gap)
