"""What a result holds: its primitives, groups and relations. Needs no numpy, so that panels can use it.

The root records groups and relations for the primitives that it was built with. Which of them apply follows from the
primitives that are there now, so they come back with the Detail slider.
"""

import json
from typing import Any

from bpy.types import Object

from . import records

Entry = dict[str, Any]  # a relation or a group, in the result format

DIAMETER = "Diameter"  # a custom property of a pattern's empty

_CLASSES = ("parallel", "coplanar", "coaxial", "concentric", "equal_radius", "equal_angle")  # hold for any two members


def primitive_objects(root: Object) -> list[Object]:
    """The objects of a result's primitives, in the order of its model. Duplicates follow their originals."""
    objects = [obj for obj in root.children_recursive if records.role_of(obj) == "primitive"]
    return sorted(objects, key=lambda obj: (records.value(obj, "rank"), obj.name))


def group_objects(root: Object) -> list[Object]:
    objects = [obj for obj in root.children_recursive if records.role_of(obj) == "group"]
    return sorted(objects, key=lambda obj: (records.value(obj, "id"), obj.name))


def groups_of(obj: Object) -> list[Object]:
    """The groups that an object is in, the smallest first."""
    return [obj.parent, *groups_of(obj.parent)] if records.role_of(obj.parent) == "group" else []


def record(root: Object, objects: list[Object], relations: list[Entry], groups: list[Entry]) -> None:
    """Replace the result's relations and groups, whose members are indices into `objects`. No object changes."""
    summary = records.summary(root) | {"relations": relations, "groups": groups}
    records.update(root, summary=json.dumps(summary), members=json.dumps([_key(obj) for obj in objects]))


def amend(root: Object, objects: list[Object], name: str, entries: list[Entry]) -> None:
    """Replace the `relations`, `dimensions` or `groups` among these primitives. Those of other levels stay."""
    summary, own = records.summary(root), [_key(obj) for obj in objects]
    keys = json.loads(records.value(root, "members") or "[]")
    keys += [key for key in own if key not in keys]
    places = {key: place for place, key in enumerate(keys)}
    placed = zip(summary.get(name, ()), _placed(root, name, objects), strict=True)
    summary[name] = [entry for entry, now in placed if _applying(now) is None]
    summary[name] += [entry | {"members": [places[own[member]] for member in entry["members"]]} for entry in entries]
    records.update(root, summary=json.dumps(summary), members=json.dumps(keys))


def is_untidy(root: Object) -> bool:
    """Whether primitives have been deleted, but not by Primitiva."""
    return not {records.fit(obj)["id"] for obj in primitive_objects(root)}.issuperset(records.value(root, "ids") or ())


def relations(root: Object, objects: list[Object]) -> list[Entry]:
    """The relations among these primitives, with indices into them."""
    return [one for one in map(_applying, _placed(root, "relations", objects)) if one]


def dimensions(root: Object, objects: list[Object]) -> list[Entry]:
    return [one for one in _placed(root, "dimensions", objects) if None not in one["members"]]


def groups(root: Object, objects: list[Object]) -> list[Entry]:
    """The recorded groups, with indices into these primitives, and None for a member that is not among them."""
    return [{"id": number} | group for number, group in enumerate(_placed(root, "groups", objects))]


def _applying(entry: Entry) -> Entry | None:
    members = [member for member in entry["members"] if member is not None]
    applies = members == entry["members"] or (entry["kind"] in _CLASSES and len(members) > 1)
    return entry | {"members": members} if applies else None


def _placed(root: Object, name: str, objects: list[Object]) -> list[Entry]:
    if keys := records.value(root, "members"):
        by_key = {_key(obj): place for place, obj in reversed(list(enumerate(objects)))}
        places = [by_key.get(key) for key in json.loads(keys)]
    else:  # a file of version 0.1
        places = list(range(len(objects)))
    return [
        entry | {"members": [places[member] if member < len(places) else None for member in entry["members"]]}
        for entry in records.summary(root).get(name, ())
    ]


def _key(obj: Object) -> str:
    """A merged primitive has the id of its heavier part, but more support."""
    return "{id} {support}".format_map(records.fit(obj))
