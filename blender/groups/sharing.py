"""What the members of a group have in common: a dimension that drives them, and one stored mesh."""

from typing import Any

import bpy
import numpy as np
from bpy.types import Object

from ...detectors.assemblies.groups import Group
from .. import records
from ..drivers import drive
from ..inputs import input_path, our_modifier, read_inputs
from ..roster import DIAMETER

_ROUNDING = 1e-6
_SLACK = 2.0  # in tolerances: how far the stored mesh of a copy may be from its own shape


def share_diameter(obj: Any, pattern: Group, members: list[Object]) -> None:
    """Each copy keeps its measured radius until the diameter is changed. Then all have that one."""
    found = obj[DIAMETER] = 2 * pattern["radius"]
    obj.id_properties_ui(DIAMETER).update(min=0.0, subtype="DISTANCE", description="Set the diameter of every copy")
    for member in members:
        if (modifier := our_modifier(member)) and (radius := read_inputs(modifier).get("Radius")):
            expression = f"{{}} / 2 if abs({{}} - {found:.9g}) > {_ROUNDING * found:.3g} else {radius:.9g}"
            drive(member, input_path(modifier, "Radius"), -1, obj, f'["{DIAMETER}"]', expression)


def share_mesh(members: list[Object]) -> None:
    """The curved copies of a pattern store one mesh. One that differs gets its own with its next snapshot."""
    first, *others = [obj for obj in members if our_modifier(obj)] or [None]
    if others:
        records.mark(first.data, "copies", slack=_SLACK * records.fit(first)["tolerance"])
        unused = {obj.data for obj in others if obj.data.users == 1}
        for obj in others:
            obj.data = first.data
        bpy.data.batch_remove(unused)


def fasten_caps(cylinder: Object, caps: list[Object]) -> None:
    """The caps stay at the ends of the cylinder, and those without holes grow with it."""
    if (modifier := our_modifier(cylinder)) is None:
        return
    size, axis = read_inputs(modifier), np.array(cylinder.matrix_basis.col[2][:3])
    radius, length = (f"({{}} / {size[name]:.9g} - 1)" for name in ("Radius", "Length"))
    for cap in caps:
        half = np.sign(axis @ np.array(cap.location - cylinder.location)) * size["Length"] / 2
        for index, reach in enumerate((half * axis).tolist()):
            change = f"{reach:.9g} * {length} * (abs{length} > {_ROUNDING})"
            drive(cap, "delta_location", index, cylinder, input_path(modifier, "Length"), change)
        for index in range(2 if len(records.value(cap, "loop_sizes")) == 1 else 0):
            drive(cap, "delta_scale", index, cylinder, input_path(modifier, "Radius"), f"1 + {radius}")
