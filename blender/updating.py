"""Changing a result in place, so that it shows another model. Objects and primitives are matched by id."""

from collections.abc import Collection
from dataclasses import replace

from bpy.types import Object

from ..detectors.assemblies.groups import Group
from ..detectors.model import Model, Primitive
from ..progress import Steps, finished, to_the_end
from . import labels, records, roster, snapshots
from .groups import hierarchy
from .membership import hand_over, put_in, take_out
from .poses import motion, reparent
from .primitives import fitted_primitive, is_distorted, read_primitive, remember, reshape, shape_of
from .relations import anchors, wiring
from .results import describe, reading_result


def update_result(root: Object, model: Model) -> dict[int, Object]:
    """Make `read_result` give this model, and return the object of each primitive's id.

    An unchanged primitive's object is not touched. A changed one keeps its name, materials, modifiers and children.
    """
    return finished(updating_result(root, model))


def updating_result(root: Object, model: Model, labelling: Steps[None] | None = None) -> Steps[dict[int, Object]]:
    """It can fail or be cancelled only while it reads, before anything has changed.

    `labelling` puts the model's labels in the scene, where they are for other points than the result has.
    """
    shown, objects = yield from reading_result(root, with_labels=False, lenient=True)
    by_id = {primitive.id: obj for primitive, obj in zip(shown.primitives, objects, strict=True)}
    yield from to_the_end(_changing(root, shown, model, by_id, labelling or labels.relabelling(root, model)))
    return by_id


def _changing(
    root: Object, shown: Model, model: Model, by_id: dict[int, Object], labelling: Steps[None]
) -> Steps[None]:
    yield from labelling
    yield None
    before, after = ({one.id: one for one in each.primitives} for each in (shown, model))
    same = {number for number in before.keys() & after.keys() if shape_of(before[number]) == shape_of(after[number])}
    lasting = _lasting_groups(shown, model, same)
    recorded = {group["id"]: group for group in roster.groups(root, [])}
    old_groups = {obj: recorded[records.value(obj, "id")] for obj in roster.group_objects(root)}
    old_groups = {obj: group for obj, group in old_groups.items() if group["id"] not in lasting}
    for obj in set(roster.primitive_objects(root)) - set(by_id.values()):
        records.unmark(obj)  # converted to a mesh, so its id is free again
    own = _own_children([*old_groups, *by_id.values()], root)
    anchors.release({obj for number, obj in by_id.items() if number not in same}, root)
    hierarchy.dissolve(old_groups, root)
    yield None
    take_out([by_id.pop(number) for number in before.keys() - after.keys()], root, sparing=False)
    yield None
    settled = {model.primitives[k].id for group in model.groups if group["id"] in lasting for k in group["members"]}
    grouped = {model.primitives[k].id for group in model.groups for k in group["members"]} - settled
    fresh = []
    for rank, primitive in enumerate(model.primitives, 1):
        if (obj := by_id.get(primitive.id)) is None:
            fresh.append(obj := by_id.setdefault(primitive.id, put_in(primitive, root)))
        elif primitive.id in settled or (primitive.id in same and _can_stay(obj, primitive, root, grouped)):
            _restate(obj, primitive)
        else:
            _reshape(obj, primitive, root, is_edit=primitive.id in same)
            fresh.append(obj)
        records.update(obj, rank=rank)
        yield None
    objects = [by_id[primitive.id] for primitive in model.primitives]
    describe(root, model)
    # The record is of groups as they were built, and their objects hold what has been done to them since.
    groups = [_as_built(group, recorded) if group["id"] in lasting else group for group in model.groups]
    roster.record(root, objects, [_unflagged(one, objects, fresh) for one in model.relations], groups)
    yield None
    hand_over(old_groups, own, root)
    yield None
    yield from settling(root, fresh)


def settling(root: Object, fresh: list[Object]) -> Steps[None]:
    """What follows any change of a result's objects: their constraints, and the meshes of those that are new."""
    wiring.wire(root)
    wiring.rename(root)
    yield from snapshots.refreshing(fresh)
    yield None


def _lasting_groups(shown: Model, model: Model, same: set[int]) -> set[int]:
    """The ids of the groups that stay as they are. One that changes takes those within it along."""
    before, after = ({one["id"]: _by_ids(one, each) for one in each.groups} for each in (shown, model))
    lasting = {number for number, one in after.items() if before.get(number) == one and same >= set(one["members"])}
    while orphans := {number for number in lasting if after[number].get("parent") not in (None, *lasting)}:
        lasting -= orphans
    return lasting


def _by_ids(group: Group, model: Model) -> Group:
    return group | {"members": [model.primitives[member].id for member in group["members"]]}


def _as_built(group: Group, recorded: dict[int, Group]) -> Group:
    return recorded[group["id"]] | {key: group[key] for key in ("members", "sides") if key in group}


def _unflagged(relation: roster.Entry, objects: list[Object], fresh: Collection[Object]) -> roster.Entry:
    """An edit that is still on its object can be taken back, so reading judges its relations anew."""
    if relation.get("broken") and not any(objects[member] in fresh for member in relation["members"]):
        return {key: value for key, value in relation.items() if key != "broken"}
    return relation


def _own_children(parents: list[Object], root: Object) -> dict[Object, Object]:
    """The user's objects under these, and the parent of each."""
    wanted = set(parents)
    return {obj: obj.parent for obj in root.children_recursive if obj.parent in wanted and not records.role_of(obj)}


def _can_stay(obj: Object, primitive: Primitive, root: Object, grouped: set[int]) -> bool:
    """A new group starts from its members' fits, and an edit that was made on a former group has gone with it."""
    if is_distorted(obj, root):
        return True
    held = fitted_primitive(obj) if primitive.id in grouped else read_primitive(obj, root)
    return held is not None and shape_of(held) == shape_of(primitive)


def _restate(obj: Object, primitive: Primitive) -> None:
    """Only what is known about it changes, such as its support."""
    fitted = fitted_primitive(obj)
    if fitted.id != primitive.id:  # a duplicate, which from now on nothing else would tell from a detected one
        records.update(obj, is_locked=True)
    if (restated := replace(primitive, **shape_of(fitted))) != fitted:
        remember(obj, restated)


def _reshape(obj: Object, primitive: Primitive, root: Object, is_edit: bool) -> None:
    if is_edit:
        anchors.release({obj}, root)
        records.update(obj, is_locked=True)
    children = {child: motion(child, root) for child in obj.children}
    reshape(obj, primitive, root)
    for child, moved in children.items():  # a new fit can turn the frame any way about its axis
        reparent(child, obj, moved, root)
