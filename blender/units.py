"""The scene's unit of length."""

import bpy
from bpy.types import Scene


def as_typed(value: float) -> float:
    """The decimal number that was typed into a single-precision field: 0.001, not 0.0010000000475."""
    return float(f"{value:.7g}")


def scene_units(scene: Scene) -> float | None:
    """Metres in one Blender unit, or None if the scene has no units."""
    settings = scene.unit_settings
    return None if settings.system == "NONE" else as_typed(settings.scale_length)


def length_text(length: float, scene: Scene) -> str:
    """A length in Blender units, in the unit that suits its size."""
    metres = scene_units(scene)
    if metres is None:
        return f"{length:.3g}"
    return bpy.utils.units.to_string(scene.unit_settings.system, "LENGTH", length * metres, precision=3)
