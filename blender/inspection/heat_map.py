"""The scan's deviations as an attribute, kept in step with edits."""

from collections.abc import Set

import numpy as np
from bpy.types import Object, Scene

from .. import arrays, records, roster
from . import painting
from .current import current_primitives
from .painting import Look
from .scan import Scan, same_bits, scan_of
from .state import DEVIATION, SCANS, inspected, shown_by


def show(root: Object, scene: Scene, look: Look, reshaped: Set[Object], moved: Set[Object]) -> None:
    """Paint the scan. Only the points of the objects that are named, and those with new labels, are measured again."""
    if inspected(scene) != root:
        clear(scene, but=set(root.children_recursive) - {shown_by(root)})
    if (scan := scan_of(root)) is None:
        return
    obj, objects = shown_by(root), roster.primitive_objects(root)
    poses = [child.matrix_basis.copy() for child in root.children_recursive]
    is_carried = root in moved and poses == scan.poses  # all objects move with their root, which changes no deviation
    edited, scan.poses = reshaped if is_carried else reshaped | moved, poses
    _measure(root, scan, objects, edited | {child for one in edited if records.is_whole(one) for child in one.children})
    # An undo step is stored before its edit has been followed, so what comes back with one can lag.
    if is_changed := not _holds(obj, scan):
        arrays.write_attribute(obj.data, DEVIATION, "FLOAT", scan.domain, scan.values)
    if is_changed or records.value(root, "look") != repr(look) or not painting.is_painted(obj):
        painting.paint(obj, scan.values, scan.domain, look)
        records.update(root, look=repr(look))
    see_through(root)


def see_through(root: Object) -> None:
    painting.wire([*roster.primitive_objects(root), *filter(records.is_whole, roster.group_objects(root))])


def clear(scene: Scene, but: Set[Object] = frozenset()) -> None:
    """Put back the colours of the labels, and remove all that `show` added."""
    SCANS.clear()
    for obj in (obj for obj in scene.objects if obj.is_editable and obj not in but):
        if records.is_current(obj, "root"):
            records.update(obj, look=None)
        painting.restore(obj)


def _holds(obj: Object, scan: Scan) -> bool:
    attribute = obj.data.attributes.get(DEVIATION)
    is_ours = attribute and (attribute.data_type, attribute.domain) == ("FLOAT", scan.domain)
    return bool(is_ours) and same_bits(arrays.read_attribute(obj.data, DEVIATION), scan.values)


def _measure(root: Object, scan: Scan, objects: list[Object], edited: Set[Object]) -> None:
    by_id = {records.fit(obj)["id"]: obj for obj in reversed(objects)}  # a duplicate has no points
    due = {
        number: by_id.get(number)
        for number, rows in scan.rows.items()
        if scan.stale is None
        or number in scan.stale
        or by_id.get(number) in edited
        or (number in by_id) == np.isnan(scan.values[rows[0]])  # it was deleted, or has come back
    }
    primitives = current_primitives(root, [obj for obj in due.values() if obj])
    for number, obj in due.items():
        if obj is None or obj.mode != "EDIT":
            scan.values[scan.rows[number]] = scan.deviations(primitives[obj]) if obj in primitives else np.nan
    scan.stale = set()
