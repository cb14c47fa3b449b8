"""Curved primitives to and from the inputs of their node groups."""

from dataclasses import replace

import numpy as np
from bpy.types import NodesModifier, Object
from numpy.typing import NDArray

from ..detectors.model import Extent, Primitive
from ..errors import PrimitivaError
from .frames import kept, kept_axes, squared
from .inputs import add_nodes, our_modifier, read_inputs, set_inputs
from .lathe import COMMON_INPUTS, surface_group
from .surfaces import SURFACES, Dimensions, Surface

_DISTORTION = 1e-4  # unequal scale or shear up to this is taken for rounding


def set_modifier(obj: Object, primitive: Primitive) -> None:
    values = {**dimensions(primitive), "Hole": bool(primitive.hole)}
    if modifier := our_modifier(obj):
        set_inputs(modifier, values)
        return
    add_nodes(obj, primitive.kind.title(), surface_group(primitive.kind), values)
    if last := len(obj.modifiers) - 1:  # the user's own work on what it makes
        obj.modifiers.move(last, 0)


def read(
    modifier: NodesModifier, fitted: Primitive, origin: NDArray[np.float64], axes: NDArray[np.float64]
) -> Primitive:
    """The primitive that the modifier makes in this frame. `axes` are rows, with the object's scale in them."""
    surface, name = SURFACES[fitted.kind], modifier.id_data.name
    given, before = read_inputs(modifier), dimensions(fitted)
    if missing := {*before, "Hole"} - given.keys():
        raise PrimitivaError(f"The node group of {name} has lost its input {min(missing)}")
    size = {key: float(kept(value, given[key], value)) for key, value in before.items()}
    hole = fitted.hole if given["Hole"] == bool(fitted.hole) else bool(given["Hole"])
    if size == before and origin.tolist() == fitted.extent.origin and axes.tolist() == fitted.extent.axes:
        return replace(fitted, hole=hole)
    scale = np.linalg.norm(axes, axis=1)
    if not _keeps_kind(surface, axes, scale):
        raise PrimitivaError(f"{name} is scaled unevenly, and is no longer a true {fitted.kind}")
    axes = kept_axes(fitted.extent.axes, squared(axes))
    return replace(reshaped(fitted, _scaled(surface, size, kept(1.0, scale, 1.0)), origin, axes), hole=hole)


def dimensions(primitive: Primitive) -> Dimensions:
    (start, end), (low, high) = primitive.extent.bounds.tolist()
    own = SURFACES[primitive.kind].dimensions(primitive.parameters, np.array(primitive.extent.origin), low, high)
    return {**own, "Arc Start": start, "Arc Sweep": end - start}


def _keeps_kind(surface: Surface, axes: NDArray[np.float64], scale: NDArray[np.float64]) -> bool:
    if not scale.all():
        return False
    wanted = scale[[axis if axis in surface.scaled_along.values() else 0 for axis in range(3)]]
    return np.allclose(axes @ axes.T / np.outer(wanted, wanted), np.eye(3), rtol=0, atol=_DISTORTION)


def _scaled(surface: Surface, size: Dimensions, scale: NDArray[np.float64]) -> Dimensions:
    lengths = [one.name for one in (*surface.inputs, *COMMON_INPUTS) if one.subtype == "DISTANCE"]
    return {**size, **{key: size[key] * float(scale[surface.scaled_along.get(key, 0)]) for key in lengths}}


def reshaped(fitted: Primitive, size: Dimensions, origin: NDArray[np.float64], axes: NDArray[np.float64]) -> Primitive:
    surface, seen = SURFACES[fitted.kind], fitted.extent
    before = surface.parameters(dimensions(fitted), np.array(seen.origin), np.array(seen.axes))
    after = surface.parameters(size, origin, axes)
    kind = after.pop("kind")
    # Values that the edit does not reach are taken from the fit, not derived again with new rounding.
    parameters = {key: fitted.parameters[key] if before.get(key) == value else value for key, value in after.items()}
    loops = _stretched(seen, (size["Arc Start"], size["Arc Sweep"]), surface.span(size))
    extent = _right_handed(origin, axes, loops, reverse_z=float(axes[2] @ after.get("axis", axes[2])) < 0)
    errors = fitted.standard_errors if kind == fitted.kind else {}
    return replace(fitted, kind=kind, parameters=parameters, extent=extent, standard_errors=errors)


def _stretched(seen: Extent, u: tuple[float, float], v: tuple[float, float]) -> list[NDArray[np.float64]]:
    """The loops, fitted to a new start and sweep in each direction."""
    (start, sweep), (low, high) = np.transpose([u, v]), seen.bounds.T
    stretch = np.divide(sweep, high - low, out=np.ones(2), where=high > low)
    return [start + (np.array(loop) - low) * stretch for loop in seen.loops]


def _right_handed(
    origin: NDArray[np.float64], axes: NDArray[np.float64], loops: list[NDArray[np.float64]], reverse_z: bool
) -> Extent:
    """The same patch in a right-handed frame. Reversing y mirrors u, and reversing z mirrors v."""
    v_sign = -1 if reverse_z else 1
    u_sign = v_sign * (-1 if np.linalg.det(axes) < 0 else 1)
    mirrored = [(loop * (u_sign, v_sign))[:: u_sign * v_sign].tolist() for loop in loops]
    return Extent(origin.tolist(), (axes * [[1], [u_sign], [v_sign]]).tolist(), mirrored)
