"""Relations as links: the smallest parts of them that can be kept or given up alone."""

from dataclasses import dataclass
from itertools import groupby
from typing import Any

from . import conditions
from .conditions import CLASSES
from .finding import Relation
from .fits import Fits
from .measures import COSINE, Row

# Where links conflict, those of a later rank give way.
LOCKED, GIVEN, DIRECTION, PLACE, SIZE, LAYOUT, ROUNDED = range(7)
_RANKS = {"parallel": DIRECTION, "orthogonal": DIRECTION, "equal_radius": SIZE, "equal_angle": SIZE}


@dataclass(eq=False)
class Link:
    rank: int
    members: list[int]
    rows: list[Row]
    target: float = 0.0  # the value of each row
    relation: Any = None  # that it is a part of


def links_of(relation: Relation, fits: Fits, is_given: bool) -> list[Link]:
    kind, (first, *others) = relation["kind"], relation["members"]
    rank = GIVEN if is_given else _RANKS.get(kind, PLACE)
    if kind in CLASSES:
        codes = CLASSES[kind][1]
        return [Link(rank, [first, one], conditions.between(codes, first, one), 0.0, relation) for one in others]
    if kind == "orthogonal":
        rows = conditions.between((COSINE,), first, *others)
    else:
        rows = conditions.tangent(fits, first, *others) if kind == "tangent" else conditions.on_axis(first, *others)
    return [Link(rank, relation["members"], rows, 0.0, relation)]


def relations_of(links: list[Link]) -> list[Relation]:
    """What is left of the relations, whose links are still in their order."""
    parts = (list(own) for _, own in groupby((one for one in links if one.relation), lambda one: id(one.relation)))
    return [
        own[0].relation | {"members": list(dict.fromkeys(member for link in own for member in link.members))}
        for own in parts
    ]
