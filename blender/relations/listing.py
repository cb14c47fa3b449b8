"""The relations of one object, for a panel."""

from functools import cache
from typing import NamedTuple

from bpy.types import Object

from ...detectors.model import Primitive
from ...errors import PrimitivaError
from .. import roster
from ..primitives import fitted_primitive, read_primitive
from .checking import is_broken


class Listed(NamedTuple):
    kind: str
    others: list[Object]
    is_broken: bool  # with the first of the others


def relations_of(obj: Object, root: Object, most: int) -> list[Listed]:
    """Only one other member of each is read, so that a redraw stays quick however large a class is."""

    @cache
    def edited(member: Object) -> Primitive | None:
        try:
            return read_primitive(member, root)
        except PrimitivaError:  # edited out of its kind
            return None

    objects, listed = roster.primitive_objects(root), []
    place = objects.index(obj)
    for relation in [one for one in roster.relations(root, objects) if place in one["members"]][:most]:
        members = [objects[member] for member in relation["members"]]
        pair = members[:2] if obj == members[0] else [members[0], obj]
        now = [primitive for primitive in map(edited, pair) if primitive]
        fails = len(now) < len(pair) or is_broken(relation["kind"], [*map(fitted_primitive, pair)], now)
        listed.append(Listed(relation["kind"], [member for member in members if member != obj], fails))
    return listed
