"""The scene's unit of length."""

import math

import bpy
from bpy.types import Scene

from ..options import METRES

_MOST_DECIMALS = 6
_SMALL_UNITS = {"MILLIMETERS": "mm", "CENTIMETERS": "cm", "INCHES": "in"}


def as_typed(value: float) -> float:
    """The decimal number that was typed into a single-precision field: 0.001, not 0.0010000000475."""
    return float(f"{value:.7g}")


def scene_units(scene: Scene) -> float | None:
    """Metres in one Blender unit, or None if the scene has no units."""
    settings = scene.unit_settings
    return None if settings.system == "NONE" else as_typed(settings.scale_length)


def length_text(length: float, scene: Scene, digits: int = 3) -> str:
    """A length in Blender units, in the scene's unit if that is a small one, or else in one that suits its size."""
    metres = scene_units(scene)
    if metres is None:
        return f"{length:.{digits}g}"
    if name := _SMALL_UNITS.get(scene.unit_settings.length_unit):
        return f"{float(f'{length * metres / METRES[name]:.{digits}g}'):g} {name}"
    return bpy.utils.units.to_string(scene.unit_settings.system, "LENGTH", length * metres, precision=digits)


def metres_text(metres: float, scene: Scene) -> str:
    """A length of a building, as its plan would give it."""
    return f"{metres / METRES['ft']:.2f} ft" if scene.unit_settings.system == "IMPERIAL" else f"{metres:.2f} m"


def square_metres_text(area: float, scene: Scene) -> str:
    return f"{area / METRES['ft'] ** 2:.1f} ft²" if scene.unit_settings.system == "IMPERIAL" else f"{area:.2f} m²"


def unit_for(length: float, scene: Scene) -> tuple[float, str]:
    """The unit in which to give a measurement of this size, as its length in Blender units, and its name."""
    metres = scene_units(scene)
    if metres is None:
        return 1.0, ""
    name = "in" if scene.unit_settings.system == "IMPERIAL" else "mm" if abs(length) * metres < 1 else "m"
    return METRES[name] / metres, name


def measured_text(length: float, error: float | None, scene: Scene, with_error: bool = True) -> str:
    """A length in Blender units, to as many decimals as its error warrants."""
    size, unit = unit_for(length, scene)
    if not error:
        return f"{length / size:.6g} {unit}"
    decimals = min(max(-math.floor(math.log10(error / size / 3)), 0), _MOST_DECIMALS)
    doubt = f" ± {error / size:.{decimals}f}" if with_error else ""
    return f"{length / size:z.{decimals}f}{doubt} {unit}"
