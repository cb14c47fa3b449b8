"""Which object follows which.

Only siblings follow each other, and a group follows as a whole. Each follows at most one, which ranks above it, so
there is no cycle: the largest plane leads.
"""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from bpy.types import Object

from .. import records, roster
from ..poses import following, leader_of
from . import anchors

# The firmest first. Only what is merely parallel stays behind when its leader is moved.
LIVE = {
    "coaxial": "Coaxial with",
    "concentric": "Concentric with",
    "on_axis": "On the Axis of",
    "coplanar": "Coplanar with",
    "parallel": "Parallel to",
}
_LEADS = {"plane": 0, "sphere": 2, "ellipsoid": 2}  # others are 1; a sphere has no direction to pass on


class _Tie(NamedTuple):
    kind: str
    leader: Object
    sibling: Object  # of the follower: the leader itself, or the group that it is in


def wire(root: Object) -> None:
    """Make the constraints those of the result's relations. Those that are right stay, and nothing moves."""
    wanted = {} if records.value(root, "is_static") else _forest(root)
    for obj in root.children_recursive:
        if constraint := following(obj):
            tie, anchor = wanted.get(obj), constraint.target
            if tie and (tie.kind, tie.leader) == (records.value(anchor, "kind"), leader_of(anchor)):
                del wanted[obj]
            else:
                anchors.unfollow(obj, root)
    followers = defaultdict(list)
    for obj, tie in wanted.items():
        followers[tie.kind, tie.leader, obj.parent].append(obj)
    made = (obj for obj in root.children_recursive if records.role_of(obj) == "anchor")
    known = {(records.value(obj, "kind"), leader_of(obj), obj.parent): obj for obj in made}
    for (kind, leader, parent), objects in followers.items():
        if (anchor := known.get((kind, leader, parent))) is None:
            anchor = anchors.new_anchor(leader, parent, _name(kind, leader), kind, root)
        anchors.follow(objects, anchor, root)
    anchors.remove_idle(root)


def unwire(root: Object) -> None:
    """Remove all our constraints. The relations stay on record, and nothing moves."""
    anchors.release(set(root.children_recursive), root)


def rename(root: Object) -> None:
    """Name the anchors after their leaders again."""
    for obj in root.children_recursive:
        if records.role_of(obj) == "anchor" and (leader := leader_of(obj)):
            obj.name = _name(records.value(obj, "kind"), leader)


def _name(kind: str, leader: Object) -> str:
    return f"{LIVE[kind]} {leader.name}"


def _forest(root: Object) -> dict[Object, _Tie]:
    objects = roster.primitive_objects(root)
    ranks: dict[Object, int] = {}
    for obj in sorted(objects, key=lambda obj: _LEADS.get(records.fit(obj)["kind"], 1)):
        for unit in _lineage(obj, root):
            ranks.setdefault(unit, len(ranks))
    choices = defaultdict(list)
    for relation in roster.relations(root, objects):
        if relation["kind"] in LIVE:
            members = [objects[member] for member in relation["members"]]
            for follower, tie in _ties(relation["kind"], members, ranks, root):
                choices[follower].append(tie)
    forest: dict[Object, _Tie] = {}
    tops: dict[Object, int] = {}  # the rank of the object that each follows in the end
    for follower in sorted(choices, key=ranks.__getitem__):
        options = [(tops.get(tie.sibling, ranks[tie.sibling]), [*LIVE].index(tie.kind)) for tie in choices[follower]]
        tops[follower], forest[follower] = min(options)[0], choices[follower][options.index(min(options))]
    return forest


def _ties(kind: str, members: list[Object], ranks: dict[Object, int], root: Object) -> Iterator[tuple[Object, _Tie]]:
    """Under each parent, the children that hold a member follow the best of them."""
    families: dict[Object, dict[Object, Object]] = defaultdict(dict)
    for lineage in sorted((_lineage(obj, root) for obj in members), key=lambda lineage: ranks[lineage[0]]):
        for unit in lineage:
            families[unit.parent].setdefault(unit, lineage[0])
    for children in families.values():
        first, *others = sorted(children, key=ranks.__getitem__)
        yield from ((other, _Tie(kind, children[first], first)) for other in others)


def _lineage(obj: Object, root: Object) -> list[Object]:
    """The object and its ancestors below the root. A box or a pipe stands for its members."""
    lineage: list[Object] = []
    while obj != root:
        lineage = [obj] if records.is_whole(obj) else [*lineage, obj]
        obj = obj.parent
    return lineage
