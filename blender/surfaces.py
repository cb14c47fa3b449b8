"""The curved kinds as Blender objects. A new kind is one class here, and its entry in `SURFACES`.

Each is a profile turned about the object's Z axis, and perhaps stretched. `v` runs along the profile, as in `Extent`.
"""

# ruff: noqa: ARG002 - every kind is given the same arguments, and uses those that it needs

import math
from abc import ABC, abstractmethod
from collections.abc import Mapping
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray

from .nodes import Input, Wire

Dimensions = Mapping[str, float]
Wires = Mapping[str, Wire]
Vector = NDArray[np.float64]
Axes = NDArray[np.float64]  # rows x, y and z


def length(name: str, description: str, default: float = 1.0) -> Input:
    return Input(name, default, description, "DISTANCE", minimum=0.0)


def angle(name: str, description: str, default: float, low: float | None = None, high: float | None = None) -> Input:
    return Input(name, default, description, "ANGLE", low, high)


LENGTH = length("Length", "Set the length along the axis", 2.0)
LATITUDES = (
    angle("Latitude Start", "Set the lower edge", -math.pi / 2, -math.pi / 2, math.pi / 2),
    angle("Latitude End", "Set the upper edge", math.pi / 2, -math.pi / 2, math.pi / 2),
)


class Surface(ABC):
    """How one kind's parameters and its object's dimensions follow from each other."""

    inputs: tuple[Input, ...]
    # Lengths follow the X scale, but for those given another axis here. An axis that has none must scale as X does.
    scaled_along: ClassVar[Mapping[str, int]] = {}
    straight = False  # whether the profile is a line; if not, v is an angle

    @abstractmethod
    def dimensions(self, parameters: Mapping[str, Any], origin: Vector, low: float, high: float) -> Dimensions:
        """The inputs' values for a primitive whose frame is at `origin`, seen from v = `low` to `high`."""

    @abstractmethod
    def parameters(self, size: Dimensions, origin: Vector, axes: Axes) -> dict[str, Any]:
        """The `kind`, and its keys of the result format."""

    @abstractmethod
    def span(self, size: Mapping[str, Any]) -> tuple[Any, Any]:
        """The first v, and how far v runs from there. Takes numbers or wires."""

    @abstractmethod
    def profile(self, size: Wires, v: Wire) -> tuple[Wire, Wire]:
        """The distance from the axis, and the height along it."""

    def stretched(self, size: Wires, x: Wire, y: Wire, z: Wire) -> tuple[Wire, Wire, Wire]:
        """Where a point of the turned profile ends up."""
        return x, y, z


class Cylinder(Surface):
    inputs: tuple[Input, ...] = (length("Radius", "Set the distance from the axis"), LENGTH)
    scaled_along: ClassVar = {"Length": 2}
    straight = True

    def dimensions(self, parameters: Mapping[str, Any], origin: Vector, low: float, high: float) -> Dimensions:
        return {"Radius": parameters["radius"], "Length": high - low}

    def parameters(self, size: Dimensions, origin: Vector, axes: Axes) -> dict[str, Any]:
        return {"kind": "cylinder", "point": origin.tolist(), "axis": axes[2].tolist(), "radius": size["Radius"]}

    def span(self, size: Mapping[str, Any]) -> tuple[Any, Any]:
        return size["Length"] * -0.5, size["Length"]

    def profile(self, size: Wires, v: Wire) -> tuple[Wire, Wire]:
        return size["Radius"], v


class Cone(Cylinder):
    inputs = (
        length("Radius Bottom", "Set the radius at the -Z end", 0.5),
        length("Radius Top", "Set the radius at the +Z end"),
        LENGTH,
    )

    def dimensions(self, parameters: Mapping[str, Any], origin: Vector, low: float, high: float) -> Dimensions:
        from_apex = float((origin - parameters["apex"]) @ parameters["axis"])
        bottom, top = (max(from_apex + v, 0.0) * math.tan(parameters["half_angle"]) for v in (low, high))
        return {"Radius Bottom": bottom, "Radius Top": top, "Length": high - low}

    def parameters(self, size: Dimensions, origin: Vector, axes: Axes) -> dict[str, Any]:
        bottom, top, axis = size["Radius Bottom"], size["Radius Top"], axes[2]
        if bottom == top:
            return super().parameters({"Radius": top}, origin, axes)
        return {
            "kind": "cone",
            "apex": (origin - axis * size["Length"] * (top + bottom) / (2 * (top - bottom))).tolist(),
            "axis": (axis if top > bottom else -axis).tolist(),
            "half_angle": math.atan2(abs(top - bottom), size["Length"]),
        }

    def profile(self, size: Wires, v: Wire) -> tuple[Wire, Wire]:
        bottom, top = size["Radius Bottom"], size["Radius Top"]
        return bottom + (top - bottom) * (v / size["Length"] + 0.5), v


class Sphere(Surface):
    inputs: tuple[Input, ...] = (length("Radius", "Set the distance from the centre"), *LATITUDES)

    def dimensions(self, parameters: Mapping[str, Any], origin: Vector, low: float, high: float) -> Dimensions:
        return {"Radius": parameters["radius"], "Latitude Start": low, "Latitude End": high}

    def parameters(self, size: Dimensions, origin: Vector, axes: Axes) -> dict[str, Any]:
        return {"kind": "sphere", "center": origin.tolist(), "radius": size["Radius"]}

    def span(self, size: Mapping[str, Any]) -> tuple[Any, Any]:
        return size["Latitude Start"], size["Latitude End"] - size["Latitude Start"]

    def profile(self, size: Wires, v: Wire) -> tuple[Wire, Wire]:
        return size["Radius"] * v.cos(), size["Radius"] * v.sin()


class Torus(Surface):
    inputs = (
        length("Major Radius", "Set the distance from the axis to the middle of the tube"),
        length("Minor Radius", "Set the radius of the tube", 0.25),
        angle("Tube Start", "Start this far round the tube, from its outer equator towards Z", 0.0),
        angle("Tube Sweep", "Go this far round the tube", math.tau, 0.0, math.tau),
    )

    def dimensions(self, parameters: Mapping[str, Any], origin: Vector, low: float, high: float) -> Dimensions:
        radii = {"Major Radius": parameters["major_radius"], "Minor Radius": parameters["minor_radius"]}
        return radii | {"Tube Start": low, "Tube Sweep": high - low}

    def parameters(self, size: Dimensions, origin: Vector, axes: Axes) -> dict[str, Any]:
        radii = {"major_radius": size["Major Radius"], "minor_radius": size["Minor Radius"]}
        return {"kind": "torus", "center": origin.tolist(), "axis": axes[2].tolist(), **radii}

    def span(self, size: Mapping[str, Any]) -> tuple[Any, Any]:
        return size["Tube Start"], size["Tube Sweep"]

    def profile(self, size: Wires, v: Wire) -> tuple[Wire, Wire]:
        return size["Major Radius"] + size["Minor Radius"] * v.cos(), size["Minor Radius"] * v.sin()


class Ellipsoid(Sphere):
    scaled_along: ClassVar = {"Radius X": 0, "Radius Y": 1, "Radius Z": 2}
    inputs = (*(length(name, f"Set the radius along {name[-1]}") for name in scaled_along), *LATITUDES)

    def dimensions(self, parameters: Mapping[str, Any], origin: Vector, low: float, high: float) -> Dimensions:
        radii = dict(zip(self.scaled_along, parameters["radii"], strict=True))
        return radii | {"Latitude Start": low, "Latitude End": high}

    def parameters(self, size: Dimensions, origin: Vector, axes: Axes) -> dict[str, Any]:
        right_handed = axes * [[1], [np.sign(np.linalg.det(axes))], [1]]
        radii = [size[name] for name in self.scaled_along]
        return {"kind": "ellipsoid", "center": origin.tolist(), "axes": right_handed.tolist(), "radii": radii}

    def profile(self, size: Wires, v: Wire) -> tuple[Wire, Wire]:
        return super().profile({"Radius": size["Radius X"]}, v)

    def stretched(self, size: Wires, x: Wire, y: Wire, z: Wire) -> tuple[Wire, Wire, Wire]:
        return x, y * (size["Radius Y"] / size["Radius X"]), z * (size["Radius Z"] / size["Radius X"])


SURFACES: dict[str, Surface] = {
    "cylinder": Cylinder(),
    "cone": Cone(),
    "sphere": Sphere(),
    "torus": Torus(),
    "ellipsoid": Ellipsoid(),
}
