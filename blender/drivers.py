"""The drivers that Primitiva adds. They are simple expressions, which run without it and with scripts turned off."""

from typing import Any

from bpy.types import FCurve, Object

_VARIABLE = "shared"  # its name also tells our drivers from the user's


def drive(obj: Object, path: str, index: int, source: Object, source_path: str, expression: str) -> None:
    """Make a property follow one of `source`, which is `{}` in the expression. `index` is -1 for a single number."""
    curve: Any = obj.driver_add(path, index)
    curve.keyframe_points.clear()  # Blender adds two, which would map the value in single precision
    variable = curve.driver.variables.new()
    variable.name = _VARIABLE
    variable.targets[0].id, variable.targets[0].data_path = source, source_path
    curve.driver.expression = expression.replace("{}", _VARIABLE)


def undrive(obj: Object, path: str | None = None, source: Object | None = None) -> None:
    """Remove our drivers, or only those of one property or from one source. The values stay as they are."""
    for curve in list(obj.animation_data.drivers if obj.animation_data else ()):
        if _is_ours(curve) and path in (None, curve.data_path) and source in (None, source_of(curve)):
            obj.animation_data.drivers.remove(curve)


def driver_of(obj: Object, path: str) -> FCurve | None:
    return obj.animation_data.drivers.find(path) if obj.animation_data else None


def source_of(curve: FCurve) -> Any:
    """The object that one of our drivers follows, or None for one of the user's."""
    return curve.driver.variables[_VARIABLE].targets[0].id if _is_ours(curve) else None


def is_animated(obj: Object) -> bool:
    """Whether the user has keyed or driven the object."""
    data = obj.animation_data
    return bool(data and (data.action or data.nla_tracks or not all(map(_is_ours, data.drivers))))


def _is_ours(curve: FCurve) -> bool:
    return _VARIABLE in curve.driver.variables
