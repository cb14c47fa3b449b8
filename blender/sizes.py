"""The sizes of a primitive as its object now has them, and their locks. Needs no numpy, so that panels can use it."""

import math

from bpy.types import Object

from . import records
from .inputs import our_modifier, read_input, read_inputs

# Those that can be locked, by their keys in the result format.
SIZES = {
    "sphere": ("radius",),
    "cylinder": ("radius",),
    "cone": ("half_angle",),
    "torus": ("major_radius", "minor_radius"),
}
_RADII = {
    "cone": ("Radius Bottom", "Radius Top"),
    "torus": ("Minor Radius",),
    "ellipsoid": ("Radius X", "Radius Y", "Radius Z"),
}


def input_name(size: str) -> str:
    return size.replace("_", " ").title()


def size_of(obj: Object, size: str) -> float:
    """In the units of the result's input, or in radians."""
    given, scale = read_inputs(our_modifier(obj)), obj.scale
    if size == "half_angle":
        return math.atan2(abs((given["Radius Top"] - given["Radius Bottom"]) * scale.x), given["Length"] * abs(scale.z))
    return given[input_name(size)] * abs(scale.x)


def main_size(obj: Object) -> float:
    """A plane's longer side, or the largest diameter; of a torus, that of its tube."""
    if modifier := our_modifier(obj):
        names = _RADII.get(records.fit(obj)["kind"], ("Radius",))
        return 2 * max(read_input(modifier, name) or 0.0 for name in names) * abs(obj.scale.x)
    low, high = obj.bound_box[0], obj.bound_box[6]
    return max((high[axis] - low[axis]) * abs(obj.scale[axis]) for axis in range(2))
