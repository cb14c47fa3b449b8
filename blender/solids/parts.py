"""What the objects of a solid share."""

from typing import Any

import bpy
from bpy.types import Material, Object

from .. import palette, records

_COLORS = {"solid": "b9c6d6", "inferred": "f5994a", "free-form": "a98bf0"}
LOOKS = tuple(_COLORS)


def new_part(part: str, name: str, data: Any, parent: Object) -> Object:
    """An object in no collection yet."""
    obj = bpy.data.objects.new(name, data)
    obj.parent = parent
    records.mark(obj, "solid_part", part=part)
    return obj


def material(look: str) -> Material:
    return palette.shared_material(look, f"Primitiva {look.title()}", palette.from_hex(_COLORS[look])[0])
