"""The scan's deviations as an attribute, kept in step with edits."""

from collections.abc import Collection

import numpy as np
from bpy.types import Object, Scene
from numpy.typing import NDArray

from .. import arrays, records, roster
from . import painting
from .current import current_primitives
from .painting import Look
from .scan import Scan, scan_of
from .state import DEVIATION, SCANS, inspected, shown_by


def show(root: Object, scene: Scene, look: Look, edited: Collection[Object] = ()) -> None:
    """Paint the scan. Only the points of the `edited` objects, and those with new labels, are measured again."""
    if inspected(scene) != root:
        clear(scene)
    if (scan := scan_of(root)) is None:
        return
    obj, objects = shown_by(root), roster.primitive_objects(root)
    stored = _stored(obj, scan)
    values = np.full(len(scan.owners), np.nan, np.float32) if stored is None else stored
    is_changed = _measure(root, scan, objects, None if stored is None else edited, values) or stored is None
    if is_changed:
        arrays.write_attribute(obj.data, DEVIATION, "FLOAT", scan.domain, values)
    if is_changed or records.value(root, "look") != repr(look) or not painting.is_painted(obj):
        painting.paint(obj, values, scan.domain, look)
        records.update(root, look=repr(look))
    painting.see_through([*objects, *filter(records.is_whole, roster.group_objects(root))])


def clear(scene: Scene) -> None:
    """Put back the colours of the labels, and remove all that `show` added."""
    SCANS.clear()
    for obj in (obj for obj in scene.objects if obj.is_editable):
        if records.is_current(obj, "root"):
            records.update(obj, look=None)
        painting.restore(obj)


def _stored(obj: Object, scan: Scan) -> NDArray[np.float32] | None:
    attribute = obj.data.attributes.get(DEVIATION)
    is_ours = attribute and (attribute.data_type, attribute.domain) == ("FLOAT", scan.domain)
    return arrays.read_attribute(obj.data, DEVIATION) if is_ours else None


def _measure(
    root: Object, scan: Scan, objects: list[Object], edited: Collection[Object] | None, values: NDArray[np.float32]
) -> bool:
    """Bring the values up to date, or all of them if `edited` is None. Returns whether any has changed."""
    by_id = {records.fit(obj)["id"]: obj for obj in reversed(objects)}  # a duplicate has no points
    due = {
        number: by_id.get(number)
        for number, rows in scan.rows.items()
        if edited is None
        or scan.stale is None
        or number in scan.stale
        or by_id.get(number) in edited
        or (number in by_id) == np.isnan(values[rows[0]])  # it was deleted, or has come back
    }
    due = {number: obj for number, obj in due.items() if obj is None or obj.mode != "EDIT"}
    primitives, is_changed = current_primitives(root, [obj for obj in due.values() if obj]), False
    for number, obj in due.items():
        rows = scan.rows[number]
        new = scan.deviations(primitives[obj]) if obj in primitives else np.full(len(rows), np.nan)
        if is_changed or not np.array_equal(values[rows], new.astype(np.float32), equal_nan=True):
            values[rows], is_changed = new, True
    scan.stale = set()
    return is_changed
