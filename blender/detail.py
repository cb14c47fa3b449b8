"""Showing a result at another level of its merge tree. Needs no numba."""

from bpy.types import Object

from ..detectors.detail.levels import level
from ..detectors.model import Primitive
from ..progress import finished
from . import labels, records, roster
from .arrays import require_stored
from .groups import hierarchy
from .membership import put_in, take_out
from .results import stored_tree
from .updating import settling


def show_level(root: Object, count: int) -> None:
    """Make the result `count` primitives, or all that were found. Objects that both levels have stay as they are."""
    tree = stored_tree(root)
    if tree is None:
        return
    painted = [obj for obj in {records.value(root, "labelled"), records.value(root, "copy")} if obj]
    require_stored([*root.children_recursive, *painted])
    (before, _), (after, places) = level(tree, records.value(root, "count")), level(tree, count)
    leaving = {one.id for one in _without(before, after)}
    objects = {obj: records.fit(obj)["id"] for obj in roster.primitive_objects(root)}
    take_out([obj for obj, number in objects.items() if number in leaving], root)
    staying = {obj: number for obj, number in objects.items() if number not in leaving}
    added = {put_in(primitive, root): primitive.id for primitive in _without(after, before)}
    ranks = {primitive.id: rank for rank, primitive in enumerate(after, 1)}
    for obj, number in (staying | added).items():
        records.update(obj, rank=ranks.get(number, len(ranks) + 1))
    records.update(root, count=len(after), ids=[primitive.id for primitive in after])
    hierarchy.build(root, added)
    finished(settling(root, [*added]))
    for obj in painted:
        labels.repaint(obj.data, after, places)


def _without(primitives: list[Primitive], others: list[Primitive]) -> list[Primitive]:
    nodes = set(map(id, others))
    return [primitive for primitive in primitives if id(primitive) not in nodes]
