"""A pipe run as a curve through the corners of its centre line. Its nodes round them, and give it its thickness."""

import math
from typing import Any, NamedTuple

import bpy
import numpy as np
from bpy.types import Curve, Object
from mathutils import Vector
from numpy.typing import NDArray

from ...detectors.assemblies.groups import Group
from ...detectors.model import Primitive
from .. import curved, palette
from ..frames import kept, squared
from ..inputs import add_nodes, our_modifier, read_inputs
from ..nodes import Graph, Input, Wire, shared_group
from ..placement import origin_of
from ..poses import matrix_within
from ..primitives import fitted_primitive
from ..surfaces import length

Floats = NDArray[np.float64]

_INPUTS = (
    length("Radius", "Set the distance from the centre line", 0.1),
    Input("Segments", 48, "Divide a full turn into this many faces", minimum=3, maximum=1024),
)
_COLOR = palette.from_hex("7fb4c9")[0]
_ROUNDING = 2e-6


class _Route(NamedTuple):
    """A centre line. All but `directions` have a row for each of its points."""

    path: Floats
    directions: Floats  # from each point to the next
    turns: Floats
    bends: Floats

    @classmethod
    def of(cls, pipe: Group) -> "_Route":
        steps = np.diff(pipe["path"], axis=0)
        directions = steps / np.linalg.norm(steps, axis=1, keepdims=True).clip(1e-300)
        turns = np.arccos((directions[:-1] * directions[1:]).sum(axis=1).clip(-1, 1))
        return cls(np.array(pipe["path"]), directions, np.pad(turns, 1), np.array(pipe["bend_radii"]))

    def straight(self, k: int) -> tuple[Floats, Floats]:
        """The ends of what the bends leave of the line from point k."""
        first, second = self.bends[k : k + 2] * np.tan(self.turns[k : k + 2] / 2)
        return self.path[k] + first * self.directions[k], self.path[k + 1] - second * self.directions[k]

    def bend(self, k: int) -> tuple[Floats, Floats]:
        """The centre of the bend at point k, and its frame: ahead, inwards, and along its axis."""
        ahead, onward = self.directions[k - 1 : k + 1]
        inward = (onward - (onward @ ahead) * ahead) / max(math.sin(self.turns[k]), 1e-300)
        center = self.straight(k - 1)[1] + self.bends[k] * inward
        return center, np.array([ahead, inward, np.cross(ahead, inward)])


def new_curve(pipe: Group) -> Curve:
    """In the group's frame. A point's radius is that of its bend."""
    curve: Any = bpy.data.curves.new("Pipe", "CURVE")
    curve.dimensions = "3D"
    points, local = curve.splines.new("POLY").points, _local(pipe)
    points.add(len(local) - 1)
    points.foreach_set("co", np.column_stack([local, np.ones(len(local))]).ravel())
    points.foreach_set("radius", pipe["bend_radii"])
    return curve


def add_modifier(obj: Object, pipe: Group) -> None:
    add_nodes(obj, "Pipe", shared_group("pipe", _INPUTS, _swept), {"Radius": pipe["radius"]})


def read(obj: Object, pipe: Group, members: list[Object], root: Object) -> tuple[Group, list[Primitive]] | None:
    """The run as the curve has it, and its cylinders and elbows along that. None if the curve itself is unedited."""
    modifier, found = our_modifier(obj), _local(pipe)
    if not (modifier and isinstance(obj.data, Curve) and obj.data.splines and len(obj.data.splines[0].points) > 1):
        return None
    points = obj.data.splines[0].points
    local, bends = np.array([point.co[:3] for point in points]), np.array([point.radius for point in points])
    radius = float(kept(pipe["radius"], read_inputs(modifier).get("Radius", pipe["radius"]), pipe["radius"]))
    if is_alike := local.shape == found.shape:
        bends = kept(pipe["bend_radii"], bends, pipe["bend_radii"])
        is_still = np.abs(local - found).max() <= _ROUNDING * np.abs(found).max()
        if is_still and bends.tolist() == pipe["bend_radii"] and radius == pipe["radius"]:
            return None
    matrix = matrix_within(obj, root)
    scale = float(kept(1.0, np.linalg.norm(matrix[:3, 0]), 1.0))
    path = local @ matrix[:3, :3].T + matrix[:3, 3] + origin_of(root)
    edited = pipe | {"path": path.tolist(), "bend_radii": (scale * bends).tolist(), "radius": scale * radius}
    if not is_alike:  # there is no telling which member belongs where
        return edited, []
    before, after = _Route.of(pipe), _Route.of(edited)
    tube = None if edited["radius"] == pipe["radius"] else edited["radius"]
    fitted = map(fitted_primitive, members)
    return edited, [(_elbow if one.kind == "torus" else _straight)(one, before, after, tube) for one in fitted]


def _local(pipe: Group) -> Floats:
    return np.subtract(pipe["path"], pipe["center"]) @ np.transpose(pipe["axes"])


def _straight(fitted: Primitive, before: _Route, after: _Route, radius: float | None) -> Primitive:
    origin = np.array(fitted.extent.origin)
    lines = [before.straight(k) for k in range(len(before.directions))]
    k = int(np.argmin([math.dist(a, origin) + math.dist(origin, b) - math.dist(a, b) for a, b in lines]))
    (start, end), (new_start, new_end) = lines[k], after.straight(k)
    stretch = math.dist(new_start, new_end) / max(math.dist(start, end), 1e-300)
    turn = np.array(Vector(before.directions[k]).rotation_difference(Vector(after.directions[k])).to_matrix(), float)
    offset = (origin - start) @ turn.T
    origin = new_start + offset + (stretch - 1) * (offset @ after.directions[k]) * after.directions[k]
    size = curved.dimensions(fitted)
    size = {**size, "Length": size["Length"] * stretch, "Radius": radius or size["Radius"]}
    return curved.reshaped(fitted, size, origin, squared(fitted.extent.axes @ turn.T))


def _elbow(fitted: Primitive, before: _Route, after: _Route, radius: float | None) -> Primitive:
    corners = range(1, len(before.directions))
    k = min(corners, key=lambda k: math.dist(before.bend(k)[0], fitted.extent.origin))
    (center, frame), (new_center, new_frame) = before.bend(k), after.bend(k)
    turn, wider, size = frame.T @ new_frame, after.turns[k] - before.turns[k], dict(curved.dimensions(fitted))
    size["Major Radius"] += after.bends[k] - before.bends[k]
    size["Minor Radius"] = radius or size["Minor Radius"]
    size["Arc Sweep"] = max(size["Arc Sweep"] + wider, 0.0)
    if frame[2] @ fitted.extent.axes[2] < 0:  # its angle runs against the pipe
        size["Arc Start"] -= wider
    origin = new_center + (fitted.extent.origin - center) @ turn
    return curved.reshaped(fitted, size, origin, squared(fitted.extent.axes @ turn))


def _swept(graph: Graph, given: dict[str, Wire]) -> Wire:
    bends = {"Curve": given["Geometry"], "Radius": graph.wire("GeometryNodeInputRadius"), "Limit Radius": True}
    fillet = graph.node("GeometryNodeFilletCurve", bends)
    if "Mode" in fillet.inputs:  # since Blender 5
        fillet.inputs["Mode"].default_value = "Poly"
    else:
        fillet.mode = "POLY"
    graph.group.links.new((given["Segments"] / 4).math("CEIL").socket, fillet.inputs["Count"])
    ring = graph.wire("GeometryNodeCurvePrimitiveCircle", {"Resolution": given["Segments"], "Radius": given["Radius"]})
    mesh = graph.wire("GeometryNodeCurveToMesh", {0: Wire(graph, fillet.outputs[0]), 1: ring})
    material = palette.shared_material("pipe", "Primitiva Pipe", _COLOR)
    return graph.wire("GeometryNodeSetMaterial", {0: mesh, "Material": material})
