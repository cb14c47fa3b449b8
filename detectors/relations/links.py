"""Relations as links: the smallest parts of them that can be kept or given up alone."""

from dataclasses import dataclass
from itertools import groupby
from typing import Any

import numpy as np

from ..arrays import Floats
from ..shapes.shape import CYLINDER
from ..working import Placement
from . import conditions
from .aids import Aid, fitted_aid, rough_aid
from .conditions import CLASSES
from .finding import Relation
from .fits import AXIS, ORIGIN, Fits
from .measures import COSINE, Row
from .mirrors import mirror_of

# Where links conflict, those of a later rank give way.
LOCKED, DIRECTION, PLACE, SIZE, LAYOUT, ROUNDED = range(6)
_RANKS = {
    **dict.fromkeys(("parallel", "orthogonal"), DIRECTION),
    **dict.fromkeys(("equal_radius", "equal_angle"), SIZE),
    **dict.fromkeys(("equal_spacing", "mirror"), LAYOUT),
}


@dataclass(eq=False)
class Link:
    rank: int
    members: list[int]
    rows: list[Row]
    target: float = 0.0  # the value of each row
    relation: Any = None  # that it is a part of
    aid: int | None = None  # the index of its mirror or hub


def links_of(relations: list[Relation], fits: Fits) -> tuple[list[Link], list[Aid]]:
    """The links, and the aids, whose indices follow those of the fits."""
    links: list[Link] = []
    aids: list[Aid] = []
    for relation in relations:
        kind, members = relation["kind"], relation["members"]
        rank, index = _RANKS.get(kind, PLACE), len(fits.shapes) + len(aids)
        if kind in CLASSES:
            pairs = ([members[0], one] for one in members[1:])
            links += [Link(rank, pair, conditions.between(CLASSES[kind][1], *pair), 0.0, relation) for pair in pairs]
        elif kind == "mirror" or relation.get("layout") == "circle":
            aid, rows = _aided_rows(relation, fits, index)
            links.append(Link(rank, members, rows, 0.0, relation, index))
            aids.append(aid)
        else:
            links.append(Link(rank, members, _rows(kind, members, fits), 0.0, relation))
    return links, aids


def _rows(kind: str, members: list[int], fits: Fits) -> list[Row]:
    if kind == "equal_spacing":
        return conditions.in_row(fits.kinds[members[0]], members)
    if kind == "orthogonal":
        return conditions.between((COSINE,), *members)
    return conditions.tangent(fits, *members) if kind == "tangent" else conditions.on_axis(*members)


def _aided_rows(relation: Relation, fits: Fits, index: int) -> tuple[Aid, list[Row]]:
    members = relation["members"]
    if relation["kind"] == "mirror":
        a, b = np.array(members), np.array(members)[relation["images"]]
        aid, rows, _ = mirror_of(fits, a[a <= b], b[a <= b], index)
        return aid, [row for own in rows for row in own]
    hub = rough_aid(CYLINDER, fits.shapes[members, ORIGIN].mean(axis=0), fits.shapes[members[0], AXIS])
    return fitted_aid(fits, hub, conditions.in_ring(members, len(fits.shapes)))[0], conditions.in_ring(members, index)


def relations_of(links: list[Link], shapes: Floats, placement: Placement) -> list[Relation]:
    """What is left of the relations, whose links are still in their order. A mirror or hub is where `shapes` has it."""
    relations = []
    for _, parts in groupby((one for one in links if one.relation), lambda one: id(one.relation)):
        own = list(parts)
        relation = own[0].relation | {"members": list(dict.fromkeys(one for link in own for one in link.members))}
        if own[0].aid is not None:
            aid = shapes[own[0].aid]
            relation["point"] = (aid[ORIGIN] * placement.size + placement[:3]).tolist()
            relation["normal" if relation["kind"] == "mirror" else "axis"] = aid[AXIS].tolist()
        relations.append(relation)
    return relations
