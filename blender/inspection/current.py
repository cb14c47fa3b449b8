"""A few primitives as they now are, without the cost of reading the whole result."""

from collections.abc import Collection
from contextlib import suppress

from bpy.types import Object

from ...detectors.model import Primitive
from ...errors import PrimitivaError
from .. import records
from ..groups.reading import edited_members
from ..primitives import read_primitive


def current_primitives(root: Object, objects: Collection[Object]) -> dict[Object, Primitive]:
    """Those that are detached, are edited out of their kind or are in Edit Mode are left out."""
    found = {}
    for obj in (obj for obj in objects if obj.mode != "EDIT"):
        with suppress(PrimitivaError):
            if primitive := read_primitive(obj, root):
                found[obj] = primitive
    for whole in {obj.parent for obj in found if records.is_whole(obj.parent) and obj.parent.mode != "EDIT"}:
        with suppress(PrimitivaError):
            found |= {obj: one for obj, one in edited_members(whole, root).items() if obj in found}
    return found
