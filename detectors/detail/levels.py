"""The levels of a merge tree that has been built. Needs numpy only."""

from dataclasses import replace
from typing import Any

import numpy as np

from ..arrays import Ints
from ..assemblies.groups import without_lost_parents
from ..model import MergeTree, Model, Primitive


def level(tree: MergeTree, count: int) -> tuple[list[Primitive], Ints]:
    """At most `count` primitives, largest first, and a table from a leaf, or -1, to its place among them."""
    leaves = tree.leaf_count
    merges = tree.merges[: max(leaves - count, 0)].tolist()
    tops = np.arange(leaves + len(merges))
    for node in reversed(range(leaves, len(tops))):
        tops[merges[node - leaves]] = tops[node]
    shown = sorted(set(tops.tolist()), key=lambda node: (-tree.nodes[node].support, node))
    places = np.empty(len(tops), np.int32)
    places[shown] = np.arange(len(shown))
    return [tree.nodes[node] for node in shown], np.append(places[tops[:leaves]], np.int32(-1))


def model_at(model: Model, tree: MergeTree, count: int) -> Model:
    primitives, places = level(tree, count)
    places_by_id = {(one.id, one.support): place for place, one in enumerate(primitives)}
    kept = [places_by_id.get((one.id, one.support)) for one in model.primitives]
    return replace(
        model,
        primitives=primitives,
        labels=places[tree.labels],
        options=model.options | {"count": count},
        relations=surviving(model.relations, kept),
        dimensions=surviving(model.dimensions, kept),
        groups=without_lost_parents(surviving(model.groups, kept)),
    )


def surviving(collections: list[dict[str, Any]], places: list[int | None]) -> list[dict[str, Any]]:
    """The relations or groups whose members are all still there, with the members' new places."""
    moved = (one | {"members": [places[member] for member in one["members"]]} for one in collections)
    return [one for one in moved if None not in one["members"]]
