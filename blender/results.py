"""A Model to and from a collection of editable objects under one root empty."""

import json
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import lru_cache
from typing import Any

import bpy
import numpy as np
from bpy.types import ID, Collection, Object

from ..detectors.detail.levels import level
from ..detectors.model import MergeTree, Model, Primitive
from ..errors import PrimitivaError
from ..formats.capture import Capture
from ..progress import Steps, finished, to_the_end
from . import labels, records, roster, snapshots
from .arrays import require_stored
from .groups import hierarchy, reading
from .placement import choose_origin, place_root
from .primitives import fitted_primitive, is_unedited, new_object, object_name, read_primitive
from .relations import wiring
from .relations.checking import checked, remeasured
from .roster import primitive_objects as primitive_objects  # noqa: PLC0414 - scripts import it from here

_parsed_nodes = lru_cache(maxsize=1)(MergeTree.nodes_from_text)  # a drag of the slider reads the same tree many times


def build_result(model: Model, name: str, capture: Capture | None = None, source: Object | None = None) -> Object:
    """Add a result to the scene, and return its root.

    `capture` is what the model was found in, and is shown coloured by primitive. `source` is the object that was
    captured: it gets the labels if it can, and its earlier result gives way.
    """
    return finished(building_result(model, name, capture, source))


def building_result(
    model: Model, name: str, capture: Capture | None, source: Object | None, live_relations: bool = True
) -> Steps[Object]:
    model.build_tree()
    scene = bpy.context.scene
    earlier = records.result_of(source, scene) if source else None
    labelled = source if source and labels.can_hold_labels(source) else None
    with all_or_nothing():
        root = _new_root(model, capture, source)
        records.update(root, is_static=not live_relations)
        objects = []
        for primitive in model.primitives:
            objects.append(new_object(primitive, root))
            yield None
        copy = None
        # Blender cannot show a cloud's own colours, so a cloud has a copy even where it holds the labels.
        if capture and (labelled is None or capture.faces is None):
            copy = labels.new_copy(model, capture, root, thinned=labelled is not None)
            yield None
        collection = _new_collection([root, *objects, *([copy] if copy else [])])
        roster.record(root, objects, model.relations, model.groups)
        groups = hierarchy.build(root)
        yield None
        wiring.wire(root)
        yield None
    names = {collection: f"{name} Primitives", root: f"{name} Primitives", copy: f"{name} Labelled"}
    names |= dict(zip(groups, map(hierarchy.object_name, roster.groups(root, objects)), strict=True))
    names |= dict(zip(objects, map(object_name, model.primitives), strict=True))

    def taking_over() -> Steps[None]:
        if capture and labelled:
            yield from labels.labelling_source(labelled, model, capture)
        if earlier:
            _retire(earlier)
        elif owner := records.root_of(source):  # the source is the coloured copy of a result, which therefore stays
            hide([*primitive_objects(owner), *roster.group_objects(owner)])
        records.update(root, source=source, copy=copy, labelled=labelled or copy)
        yield None
        _rename(names)  # only now are the earlier result's names free
        wiring.rename(root)
        yield from snapshots.refreshing(objects)

    yield from to_the_end(taking_over())
    return root


def read_result(root: Object) -> Model:
    """The result as its objects now are, in the input's coordinates. Moving the root changes none of it."""
    return finished(reading_result(root))[0]


def reading_result(root: Object, with_labels: bool = True, lenient: bool = False) -> Steps[tuple[Model, list[Object]]]:
    """Also gives the object of each primitive. If `lenient`, one that was edited out of its kind reads as fitted."""
    labelled = records.value(root, "labelled")
    require_stored([*root.children_recursive, labelled or root])
    bpy.context.view_layer.update()
    found = {}
    for obj in primitive_objects(root):
        try:
            if primitive := read_primitive(obj, root):
                found[obj] = primitive
        except PrimitivaError:
            if not lenient:
                raise
            found[obj] = fitted_primitive(obj)
        yield None
    model = Model.from_dict(records.summary(root), np.empty(0, np.int32))
    ids = set(records.value(root, "ids") or ())
    unused = max([model.next_id, *(number + 1 for number in ids)])
    by_id = _with_unique_ids(found, unused)
    objects = list(by_id)
    groups, primitives = reading.read_groups(root, objects, list(by_id.values()))
    yield None
    fitted = [fitted_primitive(obj) for obj in objects]
    relations = [checked(relation, fitted, primitives) for relation in roster.relations(root, objects)]
    yield None
    model.labels = labels.read_labels(labelled if with_labels else None, [one.id for one in primitives])
    dimensions = [remeasured(one, fitted, primitives) for one in roster.dimensions(root, objects)]
    if missing := ids - {one.id for one in primitives}:
        model.next_id = unused
        model.deleted += [one.to_dict() for one in as_built(root) if one.id in missing]
    return replace(model, primitives=primitives, relations=relations, groups=groups, dimensions=dimensions), objects


def as_built(root: Object) -> list[Primitive]:
    tree = stored_tree(root)
    return level(tree, records.value(root, "count"))[0] if tree else _parsed_nodes(records.value(root, "nodes"))


def stored_tree(root: Object) -> MergeTree | None:
    """The merge tree as it was detected. Its labels are not read; they are an attribute of the labelled objects."""
    if not records.value(root, "leaves"):
        return None
    merges = np.array(records.value(root, "merges"), np.int32).reshape(-1, 2)
    return MergeTree(_parsed_nodes(records.value(root, "nodes")), np.empty(0, np.int32), merges)


@contextmanager
def all_or_nothing() -> Iterator[None]:
    """Remove the data-blocks that the block made, if it fails."""
    before = _blocks()
    try:
        yield
    except BaseException:
        bpy.data.batch_remove(_blocks() - before)
        raise


def _blocks() -> set[ID]:
    data = bpy.data
    kinds = (
        data.actions,
        data.cameras,
        data.collections,
        data.curves,
        data.images,
        data.materials,
        data.meshes,
        data.node_groups,
        data.objects,
    )
    return {block for blocks in (*kinds, data.armatures) for block in blocks}


def _new_root(model: Model, capture: Capture | None, source: Object | None) -> Object:
    root = bpy.data.objects.new("Primitives", None)
    places = np.reshape([primitive.extent.origin for primitive in model.primitives], (-1, 3))
    origin = choose_origin(capture.points if capture and not len(places) else places, model.units).tolist()
    records.mark(root, "root", origin=origin)
    describe(root, model)
    place_root(root, model, bpy.context.scene, source)
    root.empty_display_size = max(10 * model.spacing, 1e-4)
    return root


def describe(root: Object, model: Model) -> None:
    """Store all of the model but its labels. The root's own copy of the primitives outlasts their objects."""
    tree = labels.tree_of(model)
    records.update(
        root,
        summary=json.dumps(replace(model, primitives=[]).to_dict()),
        count=len(model.primitives),
        ids=[primitive.id for primitive in model.primitives] or None,
        nodes=(tree or MergeTree(model.primitives, model.labels)).nodes_as_text(),
        leaves=tree and tree.leaf_count,
        merges=tree and tree.merges.ravel().tolist(),
    )


def _new_collection(objects: list[Object]) -> Collection:
    collection = bpy.data.collections.new("Primitives")
    for rank, obj in enumerate(objects):
        records.update(obj, rank=rank)
        collection.objects.link(obj)
    bpy.context.scene.collection.children.link(collection)
    return collection


def _rename(names: dict[Any, str]) -> None:
    """Data that is shared takes the name of its first user."""
    named = set()
    for block, name in names.items():
        if block and block.name != name:
            block.name = name
        if (data := getattr(block, "data", None)) and data.name != name and data not in named:
            data.name = name
        named.add(data)


def _with_unique_ids(found: dict[Object, Primitive], lowest: int) -> dict[Object, Primitive]:
    """A duplicated object is a new primitive, with no points of its own."""
    next_id = max([lowest, *(primitive.id + 1 for primitive in found.values())])
    firsts = {primitive.id: obj for obj, primitive in reversed(found.items())}
    originals = {obj: primitive for obj, primitive in found.items() if firsts[primitive.id] == obj}
    duplicates = enumerate((obj for obj in found if obj not in originals), next_id)
    return originals | {obj: replace(found[obj], id=number, support=0) for number, obj in duplicates}


def _retire(root: Object) -> None:
    """Remove an earlier result. One that has been worked on is only hidden, and parted from its source."""
    objects = [root, *root.children_recursive]
    if _is_as_built(root):
        own = [collection for collection in root.users_collection if _holds_only(collection, objects)]
        remove([*objects, *own])
        return
    if records.value(root, "labelled") == records.value(root, "source"):
        records.update(root, labelled=None)
    set_aside(root, [])


def set_aside(root: Object, collections: list[Collection]) -> None:
    """Hide what a user has worked on, and part it from its source. The collections are no longer rendered."""
    records.update(root, source=None)
    for collection in collections:
        collection.hide_render = True
    hide([root, *root.children_recursive])


def remove(blocks: list[Any]) -> None:
    """Remove data-blocks, and the meshes and curves that only they use."""
    users = Counter(block.data for block in blocks if getattr(block, "data", None))
    bpy.data.batch_remove([*blocks, *(data for data, count in users.items() if data.users == count)])


def hide(objects: list[Object]) -> None:
    for obj in objects:
        if obj.visible_get():
            obj.hide_set(True)


def _holds_only(collection: Collection, objects: list[Object]) -> bool:
    return not collection.is_embedded_data and not collection.children and set(collection.objects) <= set(objects)


def _is_as_built(root: Object) -> bool:
    if not all(records.role_of(child) for child in root.children_recursive):
        return False
    objects = primitive_objects(root)
    if len(objects) != records.value(root, "count") or not all(is_unedited(obj, root) for obj in objects):
        return False
    return not reading.edited_groups(roster.group_objects(root), root)
