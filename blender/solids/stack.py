"""A construction history as a stack of Boolean modifiers, each with a step of its own."""

from typing import Any

import bpy
import numpy as np
from bpy.types import Object

from ...proxies.solids.history.steps import AMOUNTS, Step, overlaps
from ...proxies.solids.solid import Solid
from ..frames import set_frame
from ..inputs import set_inputs
from ..placement import origin_of
from .curves import new_sketch
from .parts import material, new_part
from .sweeps import shading_group, sweep_group

_BOOLEANS = {"add": "UNION", "cut": "DIFFERENCE"}
_OVERLAP = 1e-5  # of the part's size
_ROUNDING = 1e-6  # of its distance from the origin, since Booleans compare single-precision world matrices


def new_stack(solid: Solid, name: str, root: Object) -> list[Object]:
    """The object that has the modifiers, and then each step and its sketch."""
    steps = [Step.from_dict(step) for step in solid.history["steps"]]
    stack = new_part("history", f"{name} History", bpy.data.meshes.new(f"{name} History"), root)
    stack.data.materials.append(material("solid"))
    objects, least = [stack], max(solid.history["overlap"], _least_overlap(solid, root))
    for number, (step, overlap) in enumerate(zip(steps, overlaps(steps, least), strict=True), 1):
        label = f"{number:02} {step.kind.title()} {step.operation.title()}"
        tool, sketch = _new_step(step, label, overlap, root)
        boolean: Any = stack.modifiers.new(label, "BOOLEAN")
        boolean.operation, boolean.object, boolean.show_expanded = _BOOLEANS[step.operation], tool, False
        # The fast solver of Blender 4.5 garbles faces in a union with an empty mesh.
        boolean.solver = "EXACT" if number == 1 else "MANIFOLD"
        objects += [tool, sketch]
    shading: Any = stack.modifiers.new("Shading", "NODES")
    shading.node_group = shading_group()
    return objects


def _least_overlap(solid: Solid, root: Object) -> float:
    distance = np.abs(solid.vertices - origin_of(root)).max() + root.location.length / root.scale.length
    return float(max(_OVERLAP * np.ptp(solid.vertices, axis=0).max(), _ROUNDING * distance))


def _new_step(step: Step, name: str, overlap: float, root: Object) -> tuple[Object, Object]:
    """A Boolean takes only meshes, so the sketch is an object of its own."""
    tool = new_part("step", name, bpy.data.meshes.new(name), root)
    set_frame(tool, step.sketch.origin - origin_of(root), step.sketch.axes)
    sketch = new_sketch(step.sketch, f"{name} Sketch", tool)
    tool.display_type, tool.hide_render, sketch.hide_render, sketch.show_in_front = "BOUNDS", True, True, True
    sketch.lock_location = sketch.lock_rotation = sketch.lock_scale = (True, True, True)  # the step is what moves
    modifier: Any = tool.modifiers.new(step.kind.title(), "NODES")
    modifier.node_group = sweep_group(step.kind)
    set_inputs(modifier, {"Sketch": sketch, AMOUNTS[step.kind].title(): step.amount, "Overlap": overlap})
    return tool, sketch
