"""Which result is being inspected, and the colours for it. Needs no numpy, so that panels can use it."""

import math
from typing import Any

from bpy.types import Object, Scene

from .. import records, roster

DEVIATION = "primitiva_deviation"
SHADE = "primitiva_shade"  # a mesh's colours, or for a cloud's dots the numbers of their materials

STEPS = 5  # bands on each side of the middle one
# Blue and red stay apart in all common kinds of colour blindness, and get darker alike on both sides.
RAMP = ("1f4fbf", "3b76d6", "639de3", "93bfeb", "c2dbf0", "f2f1ec", "f7d9b8", "f5b381", "ec8653", "db5532", "b8231f")
DARK, BRIGHT = "747474", "ff2fb4"

SCANS: dict[int, Any] = {}  # the last scan that was read, by its root's `session_uid`; it holds no data-block

_ROUND = (1, 1.5, 2, 2.5, 5, 10)  # each has round fifths
_RANGE_SIGMAS = 3.0
_ROUNDING = 1e-5  # of the result's distance from its origin: single precision shows as noise at less


def shown_by(root: Object) -> Object | None:
    """The object that shows the result's scan."""
    obj = records.value(root, "copy") or records.value(root, "labelled")
    return obj if obj and obj.users_scene and obj.is_editable and obj.data.is_editable else None


def inspected(scene: Scene) -> Object | None:
    """The root of the result that is painted."""
    roots = (obj for obj in scene.objects if obj.type == "EMPTY" and records.is_current(obj, "root"))
    return next((root for root in roots if records.value(root, "look")), None)


def automatic_range(root: Object, metres: float) -> float:
    """A round length in the scene that holds nearly all deviations of the fits. Edits do not change it."""
    objects = roster.primitive_objects(root)
    fits, origin = [records.fit(obj) for obj in objects], records.value(root, "origin")
    variance = sum(one["support"] * one["rms_error"] ** 2 for one in fits) / (sum(one["support"] for one in fits) or 1)
    reach = max((math.dist(one["extent"]["origin"], origin) for one in fits), default=0.0)
    length = max(_RANGE_SIGMAS * math.sqrt(variance), _ROUNDING * reach) * abs(root.scale.x) * metres or 1e-6
    decade = 10 ** math.floor(math.log10(length))
    return next(step for step in _ROUND if step * decade >= 0.9 * length) * decade / metres
