"""The bookkeeping of an edit, which keeps a model's labels, ids, relations and groups in step. Needs numpy only."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from ..arrays import Flags, Ints
from ..assemblies.groups import without_lost_parents
from ..detail.levels import surviving
from ..model import Model, Primitive

CLASSES = ("parallel", "coplanar", "coaxial", "concentric", "equal_radius", "equal_angle")  # hold among any of theirs
_NEARLY_ALL, _BORDER = 0.9, 0.1  # shares of a primitive's rows


def next_id(model: Model) -> int:
    return max([model.next_id, *(primitive.id + 1 for primitive in model.primitives)])


def claim(kind: str, owners: Ints, known: Mapping[int, tuple[str, int]]) -> int | Flags:
    """What a grown primitive gets of its rows, whose `owners` are keys to the kinds and supports that are `known`.

    That is the key of a primitive which it only repeats, or else a flag for each row. It leaves its neighbours the
    rows along their borders, so that they stay as they are.
    """
    counts = np.bincount(owners + 1)[1:].tolist()
    shared = {key: count for key, count in enumerate(counts) if count and key in known}
    for key, count in shared.items():
        if known[key][0] == kind and count > _NEARLY_ALL * max(known[key][1], len(owners)):
            return key
    neighbours = [key for key, count in shared.items() if count < _BORDER * min(known[key][1], len(owners))]
    return ~np.isin(owners, neighbours)


class Revision:
    """A model that is being changed. Primitives keep their places until `finished` sorts them."""

    def __init__(self, model: Model) -> None:
        self.model, self.labels = model, np.array(model.labels, np.int32)
        self.primitives: list[Primitive | None] = list(model.primitives)
        self._next_id, self._unrelated = next_id(model), set[int]()

    def add(self, primitive: Primitive, rows: Ints) -> None:
        """As a new primitive, with a fresh id."""
        self.labels[rows] = len(self.primitives)
        self.primitives.append(replace(primitive, id=self._next_id, support=len(rows)))
        self._next_id += 1

    def put(self, place: int, primitive: Primitive) -> None:
        """In place of another, whose id and rows it takes. One of another kind does not take its relations."""
        old = self.primitives[place]
        assert old is not None
        self.primitives[place] = replace(primitive, id=old.id, support=int(np.count_nonzero(self.labels == place)))
        if primitive.kind != old.kind:
            self._unrelated.add(place)

    def remove(self, place: int) -> None:
        self.primitives[place] = None

    def finished(self) -> Model:
        """It has no merge tree, whose levels would undo the edit."""
        left = {place: one for place, one in enumerate(self.primitives) if one}
        order = sorted(left, key=lambda place: -left[place].support)
        table = np.full(len(self.primitives) + 1, -1, np.int32)
        table[order] = np.arange(len(order))
        places = [None if new < 0 or old in self._unrelated else new for old, new in enumerate(table.tolist())]
        return replace(
            renumbered(self.model, places),
            primitives=[left[place] for place in order],
            labels=table.take(self.labels),
            next_id=self._next_id,
            tree=None,
        )


def renumbered(model: Model, places: list[int | None]) -> Model:
    """With all that names primitives by their places changed to these, and without what needs one that is gone."""
    shrunk = (
        one | {"members": [member for member in one["members"] if places[member] is not None]}
        if one["kind"] in CLASSES
        else one
        for one in model.relations
    )
    return replace(
        model,
        relations=surviving([one for one in shrunk if len(one["members"]) > 1], places),
        groups=without_lost_parents(surviving(model.groups, places)),
        dimensions=surviving(model.dimensions, places),
        options=model.options | _locks(model.options, places),
    )


def _locks(options: dict[str, Any], places: list[int | None]) -> dict[str, Any]:
    if not options.get("locks"):
        return {}
    locks = []
    for lock in options["locks"]:
        members, rest = lock.split(".", 1)
        if None not in (moved := [places[int(member)] for member in members.split("-")]):
            locks.append(f"{'-'.join(map(str, moved))}.{rest}")
    return {"locks": locks or None}
