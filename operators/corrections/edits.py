"""Retype, Merge, Split, Refit, Extend and Delete."""

from typing import TYPE_CHECKING, Any

from bpy.types import Object

from ...options import KIND
from ...progress import Steps
from ..properties import option_values, with_options
from .correction import Correction, FittingCorrection

if TYPE_CHECKING:
    from ...detectors.model import Model

Call = tuple[str, dict[str, Any]]


def _edit(model: "Model", name: str, calls: list[dict[str, Any]]) -> Call:
    return "edit", {"model": model, "name": name, "calls": calls}


@with_options([KIND], {"SKIP_SAVE"})
class PRIMITIVA_OT_retype(FittingCorrection):
    """Fit another kind of surface to the points of each selected primitive"""

    bl_idname = "primitiva.retype"
    bl_label = "Retype"

    def call(self, model: "Model", ids: list[int], root: Object) -> Call:
        return _edit(model, "retype", [{"primitive": number, **option_values(self, [KIND])} for number in ids])


@with_options([KIND], {"SKIP_SAVE"})
class PRIMITIVA_OT_merge(FittingCorrection):
    """Fit one primitive to the points of all the selected ones"""

    bl_idname = "primitiva.merge"
    bl_label = "Merge"
    fewest = 2

    def call(self, model: "Model", ids: list[int], root: Object) -> Call:
        return _edit(model, "merge", [{"primitives": ids, **option_values(self, [KIND])}])


class PRIMITIVA_OT_split(FittingCorrection):
    """Fit the best two primitives to the points of each selected one"""

    bl_idname = "primitiva.split"
    bl_label = "Split"

    def call(self, model: "Model", ids: list[int], root: Object) -> Call:
        return _edit(model, "split", [{"primitive": number} for number in ids])


class PRIMITIVA_OT_refit(FittingCorrection):
    """Fit the selected primitives to their points again, keeping their locked dimensions"""

    bl_idname = "primitiva.refit"
    bl_label = "Refit"

    def call(self, model: "Model", ids: list[int], root: Object) -> Call:
        return _edit(model, "refit", [{"primitives": ids}])


class PRIMITIVA_OT_extend(Correction):
    """Give the selected primitives their full shape: a whole turn, a whole sphere, or a rectangle"""

    bl_idname = "primitiva.extend"
    bl_label = "Extend"

    def corrected(self, model: "Model", ids: list[int], root: Object, live: bool) -> Steps["Model"]:
        from ...detectors.editing import outright

        yield None
        return outright.extend(model, places_of(model, ids))


class PRIMITIVA_OT_delete(Correction):
    """Remove the selected primitives, and leave their points unassigned. Detecting again does not bring them back"""

    bl_idname = "primitiva.delete"
    bl_label = "Delete"

    def corrected(self, model: "Model", ids: list[int], root: Object, live: bool) -> Steps["Model"]:
        from ...detectors.editing import outright

        yield None
        return outright.delete(model, places_of(model, ids))


def places_of(model: "Model", ids: list[int]) -> list[int]:
    places = {one.id: place for place, one in enumerate(model.primitives)}
    return [places[number] for number in ids]


OPERATORS = (
    PRIMITIVA_OT_retype,
    PRIMITIVA_OT_merge,
    PRIMITIVA_OT_split,
    PRIMITIVA_OT_refit,
    PRIMITIVA_OT_extend,
    PRIMITIVA_OT_delete,
)
