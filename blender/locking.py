"""What a rerun keeps: the primitives and the dimensions that the user has locked or edited."""

from bpy.types import Object

from ..detectors.model import Model
from ..errors import PrimitivaError
from ..progress import Steps
from . import records, roster
from .drivers import is_animated
from .inputs import our_modifier
from .primitives import fitted_primitive, is_distorted, shape_of
from .sizes import SIZES


def toggle_lock(root: Object, members: list[Object], kind: str) -> None:
    """Of one primitive's size, or of the distance or angle that is on record between two."""
    objects, first = roster.primitive_objects(root), members[0]
    places, dimensions = {objects.index(obj) for obj in members if obj in objects}, roster.dimensions(root, objects)
    if known := next((one for one in dimensions if (one["kind"], {*one["members"]}) == (kind, places)), None):
        known["locked"] = not known["locked"]
    elif len(members) == 1 and our_modifier(first) and kind in SIZES.get((fit := records.fit(first))["kind"], ()):
        # Reading gives a dimension the value of any edit.
        entry = {"kind": kind, "members": [*places], "value": fit[kind], "status": "measured", "locked": True}
        dimensions.append(entry | {"measured": fit[kind], "standard_error": fit["standard_errors"].get(kind, 0.0)})
    else:
        raise PrimitivaError(f"{first.name} has no {kind.replace('_', ' ')} to lock")
    roster.amend(root, objects, "dimensions", dimensions)


def finding_kept(model: Model, objects: list[Object], root: Object) -> Steps[list[int]]:
    """The ids. `model` is as it was read from the objects, so a duplicate has an id that its object does not."""
    locked, kept = {member for one in model.dimensions if one["locked"] for member in one["members"]}, []
    for place, (one, obj) in enumerate(zip(model.primitives, objects, strict=True)):
        fitted = fitted_primitive(obj)
        is_edited = (one.id, shape_of(one)) != (fitted.id, shape_of(fitted)) or is_distorted(obj, root)
        if is_edited or place in locked or records.value(obj, "is_locked") or is_animated(obj):
            kept.append(one.id)
        yield None
    return kept
