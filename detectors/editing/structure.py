"""A model's relations, groups and locks from one version of it to the next. Needs numpy only."""

import math
from dataclasses import replace
from typing import Any

from ..assemblies.groups import without_lost_parents
from ..model import Model
from .revision import CLASSES, renumbered

Entry = dict[str, Any]


def changed_ids(earlier: Model, model: Model) -> set[int]:
    """Of the primitives that are new, or are on another surface."""
    surfaces = {one.id: (one.kind, one.parameters) for one in earlier.primitives}
    return {one.id for one in model.primitives if surfaces.get(one.id) != (one.kind, one.parameters)}


def renewed(model: Model, found: Model, changed: set[int]) -> Model:
    """With the relations and groups of these primitives taken from `found`, which has the same primitives.

    The others keep theirs, and so does a relation that was asked for.
    """
    places = {place for place, one in enumerate(model.primitives) if one.id in changed}
    rest = renumbered(model, [None if place in places else place for place in range(len(model.primitives))])
    asked = [one for one in model.relations if one.get("by_hand")]
    new = [one for one in found.relations if not places.isdisjoint(one["members"])]
    others = [one for one in rest.relations if not one.get("by_hand") and not _is_within(one, new)]
    relations = asked + others + [one for one in new if not _is_within(one, asked)]
    return replace(model, relations=relations, groups=_groups(rest.groups, found.groups, places))


def _is_within(relation: Entry, others: list[Entry]) -> bool:
    return any(one["kind"] == relation["kind"] and {*relation["members"]} <= {*one["members"]} for one in others)


def _groups(old: list[Entry], found: list[Entry], places: set[int]) -> list[Entry]:
    """A group that is found again stays as it was, but for its parent."""
    touched = {one["id"] for one in found if not places.isdisjoint(one["members"])}
    new = [one for one in found if touched & {one["id"], one.get("parent")}]
    taken, known = {member for one in new for member in one["members"]}, {_likeness(one): one for one in old}
    shift = 1 + max((one["id"] for one in old), default=-1)
    numbers = {one["id"]: shift + one["id"] for one in new}
    new = [known.get(_likeness(one), one) | _numbered(one, numbers) for one in new]
    return without_lost_parents([one for one in old if taken.isdisjoint(one["members"])] + new)


def with_group_ids(model: Model, earlier: Model) -> Model:
    """Each group has the id of the earlier one of its kind that shares most of its members, or else a new id."""
    owners = {
        (group["kind"], earlier.primitives[member].id): group["id"]
        for group in earlier.groups
        for member in group["members"]
    }
    numbers: dict[int, int] = {}
    unused = 1 + max((group["id"] for group in earlier.groups), default=-1)
    for group in model.groups:
        votes = [owners.get((group["kind"], model.primitives[member].id)) for member in group["members"]]
        free = [one for one in votes if one is not None and one not in numbers.values()]
        numbers[group["id"]] = max(free, key=free.count, default=unused)
        unused += not free
    return replace(model, groups=[group | _numbered(group, numbers) for group in model.groups])


def _likeness(group: Entry) -> tuple[str, frozenset[int]]:
    return group["kind"], frozenset(group["members"])


def _numbered(group: Entry, numbers: dict[int, int]) -> Entry:
    return {"id": numbers[group["id"]], "parent": numbers.get(group.get("parent", -1))}


def locks_of(model: Model) -> list[str]:
    """The locked dimensions, as the option `locks` has them."""
    locks = []
    for one in (one for one in model.dimensions if one["locked"]):
        value = math.degrees(one["value"]) if one["kind"].endswith("angle") else one["value"]
        locks.append(f"{'-'.join(map(str, one['members']))}.{one['kind']}={value!r}")
    return locks


def with_lock(dimensions: list[Entry], kind: str, members: list[int], value: float) -> list[Entry]:
    """With this dimension locked to the value."""
    lock = {"kind": kind, "members": members, "value": value, "status": "snapped", "locked": True}
    known = next((one for one in dimensions if (one["kind"], {*one["members"]}) == (kind, {*members})), None)
    measured = known["measured"] if known else value
    return [one for one in dimensions if one is not known] + [lock | {"measured": measured, "standard_error": 0.0}]


def tied_to(places: set[int], entries: list[Entry]) -> set[int]:
    """These primitives, and all that a chain of relations or dimensions leads to from them."""
    while reached := {m for one in entries if not places.isdisjoint(one["members"]) for m in one["members"]} - places:
        places = places | reached
    return places


def without(relation: Entry, places: set[int]) -> Entry | None:
    """What is left of a relation that these primitives leave."""
    members = [member for member in relation["members"] if member not in places]
    if members == relation["members"]:
        return relation
    return relation | {"members": members} if relation["kind"] in CLASSES and len(members) > 1 else None
