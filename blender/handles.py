"""The lengths of an object that can be dragged, and where. Needs no numpy."""

import math
from collections.abc import Mapping
from typing import Any, NamedTuple

from bpy.types import Object
from mathutils import Vector

from . import records, roster
from .drivers import driver_of, source_of
from .inputs import input_path, our_modifier, read_input, read_inputs, set_inputs

_X, _Y, _Z, _MIDDLE = Vector((1, 0, 0)), Vector((0, 1, 0)), Vector((0, 0, 1)), Vector()


class Handle(NamedTuple):
    """In the object's own space, it is at `start` + the input's value * `stride`."""

    name: str  # of the input
    start: Vector
    stride: Vector


def handles_of(obj: Object) -> list[Handle]:
    """An input that the user has given a driver has none."""
    if not (modifier := our_modifier(obj)) or records.role_of(obj) not in ("primitive", "group"):
        return []
    size = read_inputs(modifier)
    places = _of_pipe(obj) if records.is_whole(obj) else _of_surface(size)
    free = (name for name in places if name in size and not _has_own_driver(obj, input_path(modifier, name)))
    return [Handle(name, *places[name]) for name in free]


def value_of(obj: Object, name: str) -> float:
    return read_input(our_modifier(obj), name)


def set_value(obj: Object, name: str, value: float) -> None:
    """A radius that the copies of a pattern share changes for them all."""
    modifier = our_modifier(obj)
    driver = driver_of(obj, input_path(modifier, name))
    if driver and (pattern := source_of(driver)) and roster.DIAMETER in pattern:
        pattern[roster.DIAMETER] = 2 * value
        pattern.update_tag()
    else:
        set_inputs(modifier, {name: value})


def _has_own_driver(obj: Object, path: str) -> bool:
    return bool((driver := driver_of(obj, path)) and not source_of(driver))


def _of_surface(size: Mapping[str, float]) -> dict[str, tuple[Vector, Vector]]:
    """Each is amid the part that was seen."""
    turn = size["Arc Start"] + size["Arc Sweep"] / 2
    out, end = _X * math.cos(turn) + _Y * math.sin(turn), _Z * size.get("Length", 0.0) / 2
    latitude = (size.get("Latitude Start", 0.0) + size.get("Latitude End", 0.0)) / 2
    tube = size.get("Tube Start", 0.0) + size.get("Tube Sweep", 0.0) / 2
    tube = math.pi / 2 if size.get("Tube Sweep", 0.0) > math.pi * 1.5 else tube  # clear of the major radius
    return {
        "Radius": (_MIDDLE, out * math.cos(latitude) + _Z * math.sin(latitude)),
        "Length": (_MIDDLE, _Z / 2),
        "Radius Bottom": (-end, out),
        "Radius Top": (end, out),
        "Major Radius": (_MIDDLE, out),
        "Minor Radius": (out * size.get("Major Radius", 0.0), out * math.cos(tube) + _Z * math.sin(tube)),
        "Radius X": (_MIDDLE, _X),
        "Radius Y": (_MIDDLE, _Y),
        "Radius Z": (_MIDDLE, _Z),
    }


def _of_pipe(obj: Any) -> dict[str, tuple[Vector, Vector]]:
    points = obj.data.splines[0].points if obj.data.splines else []
    if len(points) < 2:
        return {}
    first, second = points[0].co.xyz, points[1].co.xyz
    return {"Radius": (first.lerp(second, 0.5), (second - first).orthogonal().normalized())}
