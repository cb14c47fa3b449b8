"""Adding one primitive to a result without reading or touching the others, as a click has no time to."""

from dataclasses import replace

import bpy
import numpy as np
from bpy.types import Object

from ..detectors.arrays import Ints
from ..detectors.editing.revision import claim
from ..detectors.model import Model, Primitive
from ..formats.capture import Capture
from ..progress import Steps, to_the_end
from . import labels, records, roster, snapshots
from .membership import put_in
from .results import as_built, describe


def appending(root: Object, primitive: Primitive, rows: Ints, capture: Capture) -> Steps[Object | None]:
    """Gives its object, or that of the one which it only repeats; or None, if others would have to change for it."""
    fits, ids = {obj: records.fit(obj) for obj in roster.primitive_objects(root)}, labels.stored_ids(root)
    if ids is None or records.value(root, "nodes") is None or len(ids) != capture.row_count:
        return None
    known = {fit["id"]: (fit["kind"], fit["support"]) for fit in fits.values()}
    owners = ids.take(rows).clip(-1)
    if isinstance(taken := claim(primitive.kind, owners, known), int):
        return next(obj for obj, fit in fits.items() if fit["id"] == taken)
    if np.isin(owners[taken], [*known]).any():
        return None
    model = Model.from_dict(records.summary(root), ids)
    nodes = as_built(root)
    number = max(model.next_id, int(ids.max()) + 1, *(node.id + 1 for node in nodes), *(one + 1 for one in known))
    primitive, ids[rows[taken]] = replace(primitive, id=number, support=int(taken.sum())), number

    made = put_in(primitive, root)
    supports = {obj: fit["support"] for obj, fit in fits.items()} | {made: primitive.support}
    for rank, obj in enumerate(sorted(supports, key=lambda obj: -supports[obj]), 1):
        records.update(obj, rank=rank)
    describe(root, replace(model, primitives=[*nodes, primitive], next_id=number + 1))
    snapshots.refresh([made], bpy.context.evaluated_depsgraph_get())
    yield from to_the_end(labels.storing_ids(root, ids, capture))
    return made
