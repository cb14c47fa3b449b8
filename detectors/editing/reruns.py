"""A fresh detection, reconciled with an earlier result and with what the user did to that."""

from dataclasses import replace

import numpy as np

from ..arrays import Flags, Floats, Ints
from ..grouping import members_by_label
from ..model import MergeTree, Model, Primitive
from .corrections import settle_losses
from .coverage import covers
from .revision import Revision, next_id, renumbered
from .source import Source, rows_where

_PROBES = 64  # rows of each fresh primitive
_SAME = 0.5  # of a fresh primitive's rows: with more on an earlier one, it is that one, or a part of it
_LIKE = 0.25


def carried_over(earlier: Model, kept: list[int], fresh: Model, source: Source) -> Model:
    """`kept` are places in the earlier model."""
    probes, owners = _probes(fresh)
    corners = source.corners(probes)
    same_rows = _has_same_rows(earlier, source, kept)
    found = earlier.labels[probes] if same_rows else _labels_by_geometry(earlier.primitives, corners)
    shares = _shares(owners, found, len(fresh.primitives), len(earlier.primitives))
    deleted = _labels_by_geometry([Primitive.from_dict(one) for one in earlier.deleted], corners)
    unwanted = _shares(owners, np.where(found < 0, deleted.clip(max=0), -1), len(fresh.primitives), 1)[:, 0] > _SAME
    unwanted |= shares[:, kept].sum(axis=1) > _SAME

    revision = Revision(fresh)
    for place in np.flatnonzero(unwanted).tolist():
        revision.remove(place)
    shares[:, kept], shares[unwanted] = 0, 0
    ids = _inherited(earlier, fresh, shares, unwanted)
    revision.primitives = [one and replace(one, id=ids[place]) for place, one in enumerate(revision.primitives)]
    taken = np.zeros(source.row_count, bool)
    for place in kept:
        primitive = earlier.primitives[place]
        rows = rows_where(earlier.labels == place if same_rows else _covered(primitive, source) & ~taken)
        revision.labels[rows], taken[rows] = len(revision.primitives), True
        revision.primitives.append(replace(primitive, support=len(rows)))
    settle_losses(revision, source, fresh.labels[taken])
    model = revision.finished()
    is_as_detected = not kept and not unwanted.any()
    return replace(
        _with_kept_structure(model, earlier, {earlier.primitives[place].id for place in kept}),
        deleted=earlier.deleted,
        next_id=max([next_id(earlier), *(one + 1 for one in ids.values())]),
        tree=_renamed_tree(fresh, ids, next_id(earlier)) if is_as_detected else None,
    )


def _probes(model: Model) -> tuple[Ints, Ints]:
    """Some rows of each primitive, and their labels."""
    members = members_by_label(np.array(model.labels, np.int32), len(model.primitives))
    rows = np.concatenate([np.empty(0, np.int32), *(own[:: len(own) // _PROBES + 1] for own in members)])
    return rows, model.labels[rows]


def _has_same_rows(earlier: Model, source: Source, kept: list[int]) -> bool:
    """Whether the earlier labels still apply: rows that were neighbours on a primitive are so now."""
    if len(earlier.labels) != source.row_count:
        return False
    probes, owners = _probes(earlier)
    corners = source.corners(probes)
    checks = [(one, corners[owners == place]) for place, one in enumerate(earlier.primitives) if place not in kept]
    return not checks or bool(np.concatenate([covers(one, own) for one, own in checks]).mean() > 0.25)


def _labels_by_geometry(primitives: list[Primitive], corners: Floats) -> Ints:
    labels = np.full(len(corners), -1, np.int32)
    for place, primitive in enumerate(primitives):  # the smaller come later, and win
        labels[covers(primitive, corners)] = place
    return labels


def _covered(primitive: Primitive, source: Source) -> Flags:
    return covers(primitive, source.points[:, None] if source.faces is None else source.points[source.faces])


def _shares(owners: Ints, labels: Ints, rows: int, columns: int) -> Floats:
    """The share of each owner's probes that has each label."""
    counts = np.zeros((rows, columns + 1))
    np.add.at(counts, (owners, labels), 1)
    return counts[:, :-1] / counts.sum(axis=1, keepdims=True).clip(1)


def _inherited(earlier: Model, fresh: Model, shares: Floats, unwanted: Flags) -> dict[int, int]:
    """An id for each fresh primitive that stays. The pairs that share the most rows come first."""
    supports = np.array([one.support for one in fresh.primitives])
    pairs, ids, used = np.argwhere(shares > _LIKE), dict[int, int](), set[int]()
    for place, old in pairs[np.argsort(-shares[*pairs.T] * supports[pairs[:, 0]], kind="stable")].tolist():
        if place not in ids and old not in used:
            ids[place] = earlier.primitives[old].id
            used.add(old)
    new = [place for place in np.flatnonzero(~unwanted).tolist() if place not in ids]
    return ids | {place: number for number, place in enumerate(new, next_id(earlier))}


def _with_kept_structure(model: Model, earlier: Model, kept: set[int]) -> Model:
    """With the earlier relations, groups and locks that involve a kept primitive, and whose members are all there."""
    now = {one.id: place for place, one in enumerate(model.primitives)}
    kinds = {one.id: one.kind for one in model.primitives}
    old = renumbered(earlier, [now[one.id] if kinds.get(one.id) == one.kind else None for one in earlier.primitives])
    places = {now[one] for one in kept}
    relations, groups, dimensions = (
        [one for one in entries if not places.isdisjoint(one["members"])]
        for entries in (old.relations, old.groups, old.dimensions)
    )
    unused = 1 + max((one.get("id", -1) for one in model.groups), default=-1)
    groups = [one | {"id": number, "parent": None} for number, one in enumerate(groups, unused)]
    return replace(
        model,
        relations=relations + _not_within(model.relations, relations),
        groups=_not_within(model.groups, groups) + groups,
        dimensions=model.dimensions + dimensions,
    )


def _not_within(entries: list[dict], others: list[dict]) -> list[dict]:
    return [
        one
        for one in entries
        if not any(one["kind"] == other["kind"] and {*one["members"]} <= {*other["members"]} for other in others)
    ]


def _renamed_tree(fresh: Model, ids: dict[int, int], first: int) -> MergeTree | None:
    """Leaves that the fresh model has merged away get ids above all others."""
    if fresh.tree is None:
        return None
    new, spare = {fresh.primitives[place].id: number for place, number in ids.items()}, first + len(ids)
    return replace(fresh.tree, nodes=[replace(one, id=new.get(one.id, spare + one.id)) for one in fresh.tree.nodes])
