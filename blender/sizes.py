"""The sizes of a primitive as its object now has them, and their locks. Needs no numpy, so that panels can use it."""

import math

from bpy.types import Object

from .inputs import our_modifier, read_inputs

# Those that can be locked, by their keys in the result format.
SIZES = {
    "sphere": ("radius",),
    "cylinder": ("radius",),
    "cone": ("half_angle",),
    "torus": ("major_radius", "minor_radius"),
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
        radii = [value for name, value in read_inputs(modifier).items() if "Radius" in name and "Major" not in name]
        return 2 * max(radii, default=0.0) * abs(obj.scale.x)
    low, high = obj.bound_box[0], obj.bound_box[6]
    return max((high[axis] - low[axis]) * abs(obj.scale[axis]) for axis in range(2))
